# Holds the pods that others deploy until their pre-checks pass.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - policy.yaml
patches:
  - path: rules.yaml
    target: { kind: ClusterRole, name: throughline }
