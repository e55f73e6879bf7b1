# Stands in for kube-proxy's image and the pause image, and runs the probe pods.
ARG BASE_IMAGE
FROM ${BASE_IMAGE}
COPY kube-proxy /usr/local/libexec/kube-proxy
COPY kube-proxy.sh /usr/local/bin/kube-proxy
CMD ["sleep", "infinity"]
