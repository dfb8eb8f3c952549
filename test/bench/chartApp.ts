import { context } from '../harness/documents';

const HELPERS = `{{- define "web.name" -}}
{{- .Values.nameOverride | default .Release.Name | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "web.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "web.metadata" -}}
name: {{ include "web.name" . }}
namespace: {{ .Release.Namespace }}
labels:
  {{- include "web.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .Values.image.tag | quote }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
  helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version }}
{{- end }}
`;

const template = (apiVersion: string, kind: string, body: string) => `\
apiVersion: ${apiVersion}
kind: ${kind}
metadata:
  {{- include "web.metadata" . | nindent 2 }}
${body}
`;

const TEMPLATES = {
  '_helpers.tpl': HELPERS,
  'account.yaml': template(
    'v1',
    'ServiceAccount',
    'automountServiceAccountToken: false',
  ),
  'settings.yaml': template(
    'v1',
    'ConfigMap',
    `data:
  {{- range $name, $value := .Values.settings }}
  {{ $name }}: {{ $value | quote }}
  {{- end }}`,
  ),
  'service.yaml': template(
    'v1',
    'Service',
    `spec:
  selector:
    {{- include "web.selector" . | nindent 4 }}
  ports:
    - { name: http, port: 80, targetPort: http }`,
  ),
  'ingress.yaml': template(
    'networking.k8s.io/v1',
    'Ingress',
    `spec:
  rules:
    - host: {{ .Release.Namespace }}.{{ .Values.domain }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "web.name" . }}
                port: { name: http }`,
  ),
  'deployment.yaml': template(
    'apps/v1',
    'Deployment',
    `spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "web.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "web.selector" . | nindent 8 }}
      annotations:
        checksum/settings: {{ include (print $.Template.BasePath "/settings.yaml") . | sha256sum }}
    spec:
      serviceAccountName: {{ include "web.name" . }}
      containers:
        - name: web
          image: {{ printf "%s:%s" .Values.image.repository (toString .Values.image.tag) | quote }}
          ports:
            - { name: http, containerPort: {{ .Values.port }} }
          envFrom:
            - configMapRef:
                name: {{ include "web.name" . }}
          {{- with .Values.resources }}
          resources:
            {{- toYaml . | nindent 12 }}
          {{- end }}`,
  ),
};

/** A Deployment of two replicas, a Service, an Ingress, a ConfigMap and a ServiceAccount. No two apps have the same chart. */
export const chartOf = (app: string): Record<string, unknown> => ({
  'Chart.yaml': { apiVersion: 'v2', name: app, version: '1.0.0' },
  'values.yaml': {
    image: { repository: 'registry.example.com/api', tag: 'unreleased' },
    replicas: 2,
    port: 8080,
    domain: 'example.com',
    settings: { SERVICE_NAME: app, LOG_LEVEL: 'debug' },
    resources: {
      requests: { cpu: '10m', memory: '32Mi' },
      limits: { memory: '64Mi' },
    },
  },
  ...Object.fromEntries(
    Object.entries(TEMPLATES).map(([name, text]) => [
      `templates/${name}`,
      text,
    ]),
  ),
});

/** The image goes through the chart's values, and prod has values of its own, so each release needs Helm for each stage. */
export const chartApp = (app: string) => ({
  'app.yaml': [
    context(app, { pipeline: 'default', releaseOn: 'request' }),
    {
      apiVersion: 'throughline.dev/v1',
      kind: 'Manifests',
      metadata: { name: app },
      spec: {
        helm: { chart: 'chart' },
        stages: {
          prod: {
            helm: { values: { replicas: 4, settings: { LOG_LEVEL: 'info' } } },
          },
        },
      },
    },
    {
      apiVersion: 'throughline.dev/v1',
      kind: 'Workload',
      metadata: { name: 'api' },
      spec: {
        object: `Deployment/${app}`,
        set: { helm: { repository: 'image.repository', tag: 'image.tag' } },
      },
    },
  ],
  ...Object.fromEntries(
    Object.entries(chartOf(app)).map(([name, content]) => [
      `chart/${name}`,
      content,
    ]),
  ),
});
