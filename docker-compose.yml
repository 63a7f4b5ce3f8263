# docker compose up --scale worker=8
# docker compose exec coordinator cat /data/token
name: termsieve

x-confined: &confined
  user: "10001"
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  # Makes Redis's password on the first start, and exits. The coordinator makes the token.
  secrets:
    <<: *confined
    build: .
    command: [python, -m, termsieve_cli.redis_server, /secrets, --host, redis, --port, "6379", --bind, 0.0.0.0]
    volumes: ["secrets:/secrets"]
    network_mode: none

  redis:
    <<: *confined
    image: redis:8-alpine
    command: [redis-server, /secrets/redis.conf]
    working_dir: /tmp
    volumes: ["secrets:/secrets:ro"]
    restart: unless-stopped
    depends_on:
      secrets: {condition: service_completed_successfully}
    healthcheck:
      test: [CMD, sh, -c, "REDISCLI_AUTH=$$(cat /secrets/redis-password) redis-cli -p 6379 ping | grep -q PONG"]
      interval: 5s

  coordinator:
    <<: *confined
    build: .
    command: [termsieve, serve, --workers, "0"]
    environment:
      TERMSIEVE_DATA: /data
      TERMSIEVE_HOST: 0.0.0.0
      TERMSIEVE_PORT: "8000"
      TERMSIEVE_REDIS_URL_FILE: /secrets/redis-url
      TERMSIEVE_TOKEN: ${TERMSIEVE_TOKEN:-}
      TERMSIEVE_ALLOWED_HOSTS: ${TERMSIEVE_ALLOWED_HOSTS:-}
    ports: ["127.0.0.1:${TERMSIEVE_PORT:-8000}:8000"]
    volumes: ["data:/data", "secrets:/secrets:ro", "cache:/cache"]
    restart: unless-stopped
    stop_grace_period: 15s
    depends_on:
      redis: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8000/readyz', trust_env=False).raise_for_status()"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *confined
    build: .
    command: [termsieve, worker, --workers, "1"]
    environment:
      TERMSIEVE_REDIS_URL_FILE: /secrets/redis-url
      TERMSIEVE_CACHE_MB: ${TERMSIEVE_CACHE_MB:-2048}
    volumes: ["secrets:/secrets:ro", "cache:/cache"]
    restart: unless-stopped
    scale: 2
    depends_on:
      redis: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -m, termsieve_worker.health]
      interval: 30s
      start_period: 120s

volumes:
  data:
  secrets:
  cache:  # compiled kernels
