ARG NODE_IMAGE=docker.io/library/node:24-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /src
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build

FROM ${NODE_IMAGE}
# The system's CA bundle goes into trusted-ca-bundle, and `ip` tells the MTU probe of multipath routes.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates iproute2 && rm -rf /var/lib/apt/lists/*
# Everything is bundled, so there is no node_modules.
COPY --from=build /src/package.json /opt/netrule/package.json
COPY --from=build /src/LICENSE /opt/netrule/LICENSE
COPY --from=build /src/dist /opt/netrule/dist
COPY --from=build /src/rules /opt/netrule/rules
COPY --from=build /src/templates /opt/netrule/templates
USER 65532
ENTRYPOINT ["node", "/opt/netrule/dist/netrule.js"]
CMD ["operator"]
