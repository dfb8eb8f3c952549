apiVersion: throughline.dev/v1
kind: AppContext
metadata: { name: payouts }
spec:
  pipeline: two-person
  releaseOn: request
  metadata: { team: payments }
