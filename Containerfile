# docker build -f Containerfile -t squall:dev .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY internal internal
ARG TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH go build -trimpath -buildvcs=false \
    -ldflags="-s -w -X github.com/squall-k8s/squall/internal/cli.stampedVersion=$VERSION" -o /out/usr/bin/squall ./cmd/squall
# The authorities are for S3 and for charts. /tmp is where backup etcd verify restores.
RUN install -D -m 644 /etc/ssl/certs/ca-certificates.crt /out/etc/ssl/certs/ca-certificates.crt && install -d -m 1777 /out/tmp

FROM scratch
COPY --from=build /out/ /
COPY LICENSE /
USER 65532:65532
ENTRYPOINT ["/usr/bin/squall"]
