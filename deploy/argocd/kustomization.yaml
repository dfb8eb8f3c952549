# For stages that sync an Argo CD Application. Whoever may patch one can deploy all that its project allows.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: rules.yaml
    target: { kind: ClusterRole, name: throughline }
