# The showcase's settings. `npm start` adds them on the local stack only, with the cluster `stores`, which never answers.
# Those that share a namespace with the default pipeline, under another policy, must name their owners.
throughline:
  gitReports: { statuses: true, comments: true }
  tickets:
    - pattern: '\b(?:PAY|FUL|WEB|INC)-\d+'
      url: 'https://tickets.example.com/browse/{{ id }}'
  pipelines:
    gated:
      owners: [payments]
      stages:
        - &local
          name: dev
          cluster: local
          namespace: '{{ app }}-{{ stage }}'
          createNamespace: true
        - <<: *local
          name: hardening
          after: [dev]
        - <<: *local
          name: prod
          after: [hardening]
          soak: 45s
          approvals: { groups: ['{{ owner }}'] }
    two-person:
      owners: [payments]
      stages:
        - <<: *local
          name: dev
        - <<: *local
          name: prod
          after: [dev]
          approvals: { groups: ['{{ owner }}', release-managers], count: 2 }
    four-eyes:
      owners: [payments]
      stages:
        - <<: *local
          name: dev
        - <<: *local
          name: prod
          after: [dev]
          approvals: { groups: ['{{ owner }}'], excludeAuthors: true }
    guarded:
      owners: [payments]
      stages:
        - <<: *local
          name: dev
        - <<: *local
          name: hardening
          after: [dev]
        - <<: *local
          name: prod
          after: [hardening]
          soak: 30d
          windows:
            - days: [tue, wed, thu]
              from: '09:00'
              until: '15:00'
              timeZone: Europe/Oslo
    self-healing:
      owners: [fulfilment]
      stages:
        - <<: *local
          name: dev
          autoRollback: true
        - <<: *local
          name: hardening
          after: [dev]
          autoRollback: true
    stores:
      stages:
        - <<: *local
          name: dev
        - <<: *local
          name: pilot-store
          after: [dev]
          cluster: stores
    preview:
      stages:
        - <<: *local
          name: preview
          promotion: manual
    worldwide:
      owners: [payments]
      stages:
        - <<: *local
          name: dev
        - <<: *local
          name: integration
          after: [dev]
        - <<: *local
          name: performance
          after: [dev]
        - <<: *local
          name: regulatory-compliance
          after: [dev]
        - <<: *local
          name: hardening
          after: [integration, performance, regulatory-compliance]
        - <<: *local
          name: canary-europe
          after: [hardening]
        - <<: *local
          name: canary-north-america
          after: [hardening]
        - <<: *local
          name: prod-europe-west
          after: [canary-europe]
        - <<: *local
          name: prod-north-america-east
          after: [canary-north-america]
          approvals: { groups: ['{{ owner }}', release-managers], count: 2 }
        - <<: *local
          name: prod-asia-southeast
          after: { any: [canary-europe, canary-north-america] }
          promotion: manual
        - <<: *local
          name: disaster-recovery
          after:
            [prod-europe-west, prod-north-america-east, prod-asia-southeast]
        - <<: *local
          name: partner-sandbox
          after: [disaster-recovery]
