# Stands in for a Debian image from a registry. The context is a tree that mmdebstrap made.
FROM scratch
COPY . /
ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
