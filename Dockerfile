# docker build -t wayseal .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
# With the system's OpenSSL, a newer base image brings its fixes.
RUN OPENSSL_NO_VENDOR=1 cargo build --locked --release

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates libssl3 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /source/target/release/wayseal /usr/local/bin/wayseal
USER 65534:65534
ENTRYPOINT ["wayseal"]
CMD ["--help"]
