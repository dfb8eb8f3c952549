# For platform.serviceAccounts.perWorkload. To hand out another role than view, add a rule that may bind it.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: rules.yaml
    target: { kind: ClusterRole, name: throughline }
