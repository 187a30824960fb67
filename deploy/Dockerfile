# From the repository's root:
#   docker build -f deploy/Dockerfile -t assay .
#   docker build -f deploy/Dockerfile -t assay:gpu --target gpu .

FROM debian:12-slim AS build
WORKDIR /src
COPY . .
RUN scripts/package

FROM debian:12-slim AS base
COPY --from=build /src/build/packages/*.deb /tmp/
RUN apt-get update -qq \
    && apt-get install -y -qq --no-install-recommends ca-certificates /tmp/*.deb \
    && rm -rf /tmp/*.deb /var/lib/apt/lists/* \
    && useradd --uid 65532 --no-create-home assay \
    && install -d -o assay /var/lib/assay
# Only /tmp and a local store are written, so the root can be read-only.
ENV ASSAY_CACHE_DIR=/tmp/assay-cache
EXPOSE 8000 8001 8002
ENTRYPOINT ["assay"]
CMD ["serve", "--store=/var/lib/assay", "--tokens=/run/secrets/tokens", \
     "--http=0.0.0.0:8000", "--grpc=0.0.0.0:8001", "--metrics=0.0.0.0:8002"]

# NVIDIA's container runtime mounts the driver, but not the file that names it.
FROM base AS gpu
RUN mkdir -p /etc/OpenCL/vendors && echo libnvidia-opencl.so.1 >/etc/OpenCL/vendors/nvidia.icd
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 65532:65532

FROM base AS cpu
USER 65532:65532
