# The demo's Gitea holds this as acme/receipts, for the onboarding template.
version: 2
replicas: 2 # one may be down at month's end
ports:
  - target_port: 80
healthchecks:
  liveness:
    http:
      path: /
