"""spark-submit jobs/match.py conf/job.toml [options of `mediaprint match`]"""

from mediaprint.cli.app import run_job

if __name__ == "__main__":
    run_job("match")
