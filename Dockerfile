# The image for `seckill run --workers=N --image=IMAGE`. Build it from the same
# version as the seckill that will start it.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -ldflags='-s -w' -o /seckill ./cmd/seckill

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /seckill /seckill
USER 65532:65532
ENTRYPOINT ["/seckill"]
