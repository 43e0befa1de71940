FROM node:22-bookworm AS build
RUN apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev make binutils libfabric-dev
WORKDIR /src
COPY . .
RUN scripts/build

FROM node:22-bookworm-slim
RUN apt-get update && apt-get install --yes --no-install-recommends binutils elfutils libfabric1 && apt-get clean
COPY --from=build /src/package.json /opt/rankwatch/package.json
COPY --from=build /src/bin /opt/rankwatch/bin
COPY --from=build /src/examples /opt/rankwatch/examples
COPY --from=build /src/dist /opt/rankwatch/dist
RUN ln -s /opt/rankwatch/bin/rankwatch /usr/local/bin/rankwatch
# A new volume takes its owner from the folder that it is mounted on.
RUN install -d -o node -m 700 /var/lib/rankwatch /var/lib/tokens/n1 /var/lib/tokens/n2 /var/lib/tokens/n3
USER node
ENV RANKWATCH_DATA_DIR=/var/lib/rankwatch
EXPOSE 7420
CMD ["rankwatch", "hub", "--listen", "0.0.0.0"]
