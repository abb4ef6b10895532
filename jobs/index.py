"""spark-submit jobs/index.py conf/job.toml [options of `mediaprint index`]"""

from mediaprint.cli.app import run_job

if __name__ == "__main__":
    run_job("index")
