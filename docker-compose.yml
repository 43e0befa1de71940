# A hub and three agents on one machine. Tokens are made at the first start. To sign in at http://localhost:7420:
#   docker compose up --detach --wait hub n1 n2 n3
#   docker compose exec hub cat /var/lib/rankwatch/token
name: rankwatch

x-agent: &agent
  build: .
  init: true
  restart: unless-stopped
  shm_size: 1gb
  command:
    [sh, -c, 'exec rankwatch agent --hub http://hub:7420 --token-file /var/lib/tokens/$$(uname -n)/token']
  healthcheck:
    test:
      [CMD-SHELL, 'rankwatch doctor --hub http://hub:7420 --token-file /var/lib/tokens/$$(uname -n)/token']
    interval: 30s
    timeout: 20s
    start_period: 30s
  depends_on:
    hub: { condition: service_healthy }

services:
  tokens:
    build: .
    command:
      [
        sh,
        -ec,
        'for host in n1 n2 n3; do rankwatch token create $$host --role agent --no-site --file /var/lib/tokens/$$host/token; done',
      ]
    volumes:
      - data:/var/lib/rankwatch
      - n1-token:/var/lib/tokens/n1
      - n2-token:/var/lib/tokens/n2
      - n3-token:/var/lib/tokens/n3

  hub:
    build: .
    hostname: hub
    init: true
    restart: unless-stopped
    command: [rankwatch, hub, --listen, 0.0.0.0]
    ports: ['127.0.0.1:7420:7420']
    volumes: ['data:/var/lib/rankwatch']
    healthcheck:
      test:
        [
          CMD,
          node,
          -e,
          "fetch('http://127.0.0.1:7420/healthz').then((answer) => process.exit(answer.ok ? 0 : 1))",
        ]
      interval: 5s
      start_period: 30s
    depends_on:
      tokens: { condition: service_completed_successfully }

  n1:
    <<: *agent
    hostname: n1
    volumes: ['n1-token:/var/lib/tokens/n1:ro']

  n2:
    <<: *agent
    hostname: n2
    volumes: ['n2-token:/var/lib/tokens/n2:ro']

  n3:
    <<: *agent
    hostname: n3
    volumes: ['n3-token:/var/lib/tokens/n3:ro']

volumes:
  data:
  n1-token:
  n2-token:
  n3-token:
