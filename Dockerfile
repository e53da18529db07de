FROM node:26-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY nest-cli.json tsconfig.json tsconfig.build.json ./
COPY apps apps
COPY libs libs
RUN npm run build
RUN npm prune --omit=dev --ignore-scripts

FROM node:26-slim
WORKDIR /app
# Node would size its young generation by the machine, in every replica.
ENV NODE_OPTIONS=--max-semi-space-size=16
ENV NODE_ENV=production
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
# The image's `node` user, by number so that Kubernetes can tell it is not root.
USER 1000:1000
EXPOSE 8080 9464
# No shell and no npm in between, so SIGTERM reaches the gateway and it drains.
ENTRYPOINT ["node", "dist/apps/gateway/src/main.js"]
CMD ["serve", "--config", "/etc/seawall/seawall.yaml", "--host", "0.0.0.0"]
