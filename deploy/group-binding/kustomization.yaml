# Gives the rights to the group throughline too, for an identity from AWS, Azure or Google.
# For another name, patch /subjects/1/name, as deploy/example does.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: { kind: '(Cluster)?RoleBinding', name: throughline }
    patch: |
      - op: add
        path: /subjects/-
        value: { apiGroup: rbac.authorization.k8s.io, kind: Group, name: throughline }
