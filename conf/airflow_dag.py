"""A nightly Airflow DAG. A retried task resumes from the last committed batch."""

from datetime import datetime, timedelta

from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator
from airflow.sdk import DAG, chain

HOME = "/opt/mediaprint"

with DAG(
    "mediaprint",
    schedule="0 2 * * *",
    start_date=datetime(2027, 1, 1),
    catchup=False,
    max_active_runs=1,
    default_args={"retries": 2, "retry_delay": timedelta(minutes=5)},
):
    chain(
        *(
            SparkSubmitOperator(
                task_id=job,
                application=f"{HOME}/jobs/{job}.py",
                application_args=[f"{HOME}/conf/job.toml"],
                properties_file=f"{HOME}/conf/spark/standalone.conf",
            )
            for job in ("dedup", "match")
        )
    )
