apiVersion: throughline.dev/v1
kind: AppContext
metadata: { name: refunds }
spec:
  pipeline: four-eyes
  releaseOn: request
  metadata: { team: payments }
