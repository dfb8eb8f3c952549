apiVersion: scaffolder.backstage.io/v1beta3
kind: Template
metadata:
  name: new-service
  title: New service
  description: Creates a repo with an app's files, registers it, and releases it to the first stage.
  tags: [throughline]
spec:
  owner: payments
  type: service
  parameters:
    - title: Service
      required: [name, owner, port]
      properties:
        name:
          title: Name
          description: Names the app and its catalog entity. Lower-case letters, digits and dashes.
          type: string
          pattern: '^[a-z]([-a-z0-9]*[a-z0-9])?$'
          maxLength: 40
          ui:autofocus: true
        description:
          title: Description
          type: string
        owner:
          title: Owner
          type: string
          ui:field: OwnerPicker
          ui:options:
            catalogFilter: { kind: Group }
        image:
          title: Image
          description: What runs until CI releases another. Without it, the app waits for CI's first image.
          type: string
          default: traefik/whoami:v1.11.0
        port:
          title: Port
          description: Where the container listens
          type: integer
          minimum: 1
          maximum: 65535
          default: 80
    - title: Repository
      required: [repoUrl, visibility]
      properties:
        repoUrl:
          title: Location
          type: string
          ui:field: RepoUrlPicker
          ui:options:
            # Any Gitea, GitHub or GitLab host of the portal's integrations
            allowedHosts: [github.com, gitlab.com]
        visibility:
          title: Visibility
          type: string
          enum: [private, public]
          default: private

  steps:
    - id: repo
      name: Check the repo's name
      action: throughline:repo:locate
      input:
        repoUrl: ${{ parameters.repoUrl }}
        expect: new

    - id: entity
      name: Write the entity
      action: catalog:write
      input:
        entity:
          apiVersion: backstage.io/v1alpha1
          kind: Component
          metadata:
            name: ${{ parameters.name }}
            description: ${{ parameters.description }}
          spec:
            type: service
            lifecycle: experimental
            owner: ${{ parameters.owner }}

    - id: app
      name: Describe the app
      action: throughline:app:write
      input:
        name: ${{ parameters.name }}
        workloads:
          - name: ${{ parameters.name }}
            image: ${{ parameters.image }}
            spec:
              ports:
                - target_port: ${{ parameters.port }}
              healthchecks:
                liveness:
                  http: { path: / }

    # The steps so far have written only to the run's own workspace.
    - id: check
      name: Check that it will deploy
      action: throughline:app:check
      input:
        name: ${{ parameters.name }}
        repoUrl: ${{ parameters.repoUrl }}

    - id: gitea
      name: Publish to Gitea
      if: ${{ steps.repo.output.type === 'gitea' }}
      action: publish:gitea
      input:
        repoUrl: ${{ parameters.repoUrl }}
        description: ${{ parameters.description or parameters.name }}
        defaultBranch: main
        repoVisibility: ${{ parameters.visibility }}

    - id: github
      name: Publish to GitHub
      if: ${{ steps.repo.output.type === 'github' }}
      action: publish:github
      input:
        repoUrl: ${{ parameters.repoUrl }}
        description: ${{ parameters.description or parameters.name }}
        defaultBranch: main
        repoVisibility: ${{ parameters.visibility }}

    - id: gitlab
      name: Publish to GitLab
      if: ${{ steps.repo.output.type === 'gitlab' }}
      action: publish:gitlab
      input:
        repoUrl: ${{ parameters.repoUrl }}
        defaultBranch: main
        settings:
          description: ${{ parameters.description or parameters.name }}
          visibility: ${{ parameters.visibility }}

    - id: register
      name: Register the entity
      action: catalog:register
      input:
        catalogInfoUrl: ${{ steps.repo.output.catalogInfoUrl }}

    - id: release
      name: Release
      action: throughline:release:create
      input:
        name: ${{ parameters.name }}

  output:
    text:
      - title: Result
        content: ${{ steps.release.output.summary }}
    links:
      - title: Deployments
        url: ${{ steps.release.output.url }}
      - title: Repository
        url: ${{ steps.repo.output.url }}
