# The image for `seckill run --workers=N --image=IMAGE`. Build it from the same
# version as the seckill that will start it.
#
# `make image` gives it a binary that is already built, and pulls no other image.
# A plain `docker build .` compiles one here instead.
ARG FILES=compiled

FROM --platform=$BUILDPLATFORM golang:1.26 AS compiled
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -ldflags='-s -w' -o /seckill ./cmd/seckill
RUN cp /etc/ssl/certs/ca-certificates.crt /

FROM scratch AS given
COPY seckill ca-certificates.crt /

FROM $FILES AS files

# The time zones are in the binary.
FROM scratch
COPY --from=files /ca-certificates.crt /etc/ssl/certs/
COPY --from=files /seckill /seckill
USER 65532:65532
ENTRYPOINT ["/seckill"]
