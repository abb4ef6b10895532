"""spark-submit jobs/train.py conf/job.toml [options of `mediaprint train`]"""

from mediaprint.cli.app import run_job

if __name__ == "__main__":
    run_job("train")
