"""spark-submit jobs/dedup.py conf/job.toml [options of `mediaprint dedup`]"""

from mediaprint.cli.app import run_job

if __name__ == "__main__":
    run_job("dedup")
