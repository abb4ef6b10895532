# docker build -f conf/Dockerfile -t mediaprint .
# Spark's own image supplies Java and the entry point that Kubernetes needs. Its version must equal pyspark's.
ARG SPARK_VERSION=4.2.0
FROM python:3.12-slim-bookworm AS python
FROM spark:${SPARK_VERSION}-scala2.13-java17-ubuntu AS spark

FROM python
ARG SPARK_VERSION
RUN apt-get update && apt-get install -y --no-install-recommends openjdk-17-jre-headless procps tini gosu libnss-wrapper \
    && rm -rf /var/lib/apt/lists/* && useradd --uid 185 --create-home spark
COPY --from=spark --chown=spark /opt/spark /opt/spark
COPY --from=spark /opt/entrypoint.sh /opt/entrypoint.sh
COPY . /opt/mediaprint
ENV SPARK_HOME=/opt/spark PYSPARK_PYTHON=/usr/local/bin/python NUMBA_CACHE_DIR=/tmp/numba
# With the jars in Spark's own folder, no run needs Maven.
RUN pip install --no-cache-dir "pyspark==${SPARK_VERSION}" /opt/mediaprint \
    && mediaprint jars --s3 | tr ',' '\n' | xargs cp -t /opt/spark/jars && rm -rf /root/.cache
USER spark
WORKDIR /opt/spark/work-dir
ENTRYPOINT ["/opt/entrypoint.sh"]
