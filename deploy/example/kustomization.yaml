# Rights in two namespaces only, for a portal that signs in as a member of the group portal-deployers.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
  - shop-dev
  - shop-prod
components:
  - ../namespace-only
  - ../group-binding
patches:
  - target: { kind: RoleBinding, name: throughline }
    patch: |
      - { op: replace, path: /subjects/1/name, value: portal-deployers }
