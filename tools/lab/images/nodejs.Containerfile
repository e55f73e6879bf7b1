# Stands in for node:24-slim. The context is conda-forge's Node.js.
ARG BASE_IMAGE
FROM ${BASE_IMAGE}
COPY bin /usr/local/bin
COPY lib /usr/local/lib
# Its OpenSSL would look for these in the folder that it was installed to.
ENV OPENSSL_CONF=/dev/null SSL_CERT_DIR=/etc/ssl/certs SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt
