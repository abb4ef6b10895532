"""spark-submit jobs/collisions.py conf/job.toml [options of `mediaprint collisions`]"""

from mediaprint.cli.app import run_job

if __name__ == "__main__":
    run_job("collisions")
