FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.m2 mvn -B -ntp -Dquick -Dmaven.test.skip -pl cli -am package

FROM eclipse-temurin:17-jdk-noble
RUN apt-get update \
    && apt-get install -y --no-install-recommends libnss-wrapper \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 kelpline \
    && useradd --uid 10001 --gid 10001 --home-dir /tmp --no-create-home --shell /bin/false kelpline
COPY --from=build /source/cli/target/kelpline /opt/kelpline
RUN /opt/kelpline/bin/kelpline-prepare
ENV LANG=C.UTF-8 LC_ALL=C.UTF-8 PATH=/opt/kelpline/bin:$PATH
# By number, which Kubernetes needs to tell that it is not root.
USER 10001:10001
# The only folder that is written to.
WORKDIR /tmp
EXPOSE 9470
ENTRYPOINT ["/opt/kelpline/bin/entrypoint"]
CMD ["--help"]
