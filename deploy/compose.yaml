# Put your domain below, edit contest/contest.toml, and run this here: docker compose up -d --build
name: croupier
x-address: &address https://club.example

services:
  caddy:
    image: caddy:2
    environment:
      DOMAIN: *address
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    restart: unless-stopped

  croupier:
    image: croupier
    build:
      context: ..
      dockerfile: deploy/Containerfile
    # None of its ports is published, so the only network that it trusts is the one to Caddy.
    command: [serve, /work/contest.toml, --out=/club, --public-url, *address, --behind-proxy,
      --bots-port=8001, --host=0.0.0.0, --trusted-network]
    volumes:
      - ./contest:/work:ro
      - club:/club
    init: true
    restart: unless-stopped
    stop_grace_period: 1m
    cap_drop: [ALL]
    security_opt:
      - no-new-privileges
      - seccomp=unconfined # The default forbids new namespaces. Each bot gets a filter of its own.
      - apparmor=unconfined # The default forbids mounts, even inside a new namespace.
      - systempaths=unconfined # A sandbox can mount its own /proc only if this one is not masked.
    logging:
      options: { max-size: 50m }

volumes:
  club:
  certificates:
