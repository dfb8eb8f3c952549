/** As `kubectl rollout restart` does. Helm, Flux and Argo CD leave alone an annotation that their manifests do not have. */
export const restartByAnnotation = (time: string): object => ({
  template: {
    metadata: { annotations: { 'kubectl.kubernetes.io/restartedAt': time } },
  },
});
