import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { ApiError } from '../../api/ApiClient';
import type { CertificateFiles } from '../../controlPlane/credentials';
import { messageOf } from '../../errors';
import { Container } from '../containers/Container';
import { NODE_IP } from '../node';
import { PodRegistry } from '../pods/PodRegistry';
import { readLog } from './readLog';

/** Serves containers' logs to whoever holds the internal certificate, which is the API server. Gives the port. */
export async function startLogServer(
  certificate: CertificateFiles,
  pods: PodRegistry,
): Promise<number> {
  const cert = readFileSync(certificate.cert);
  const tls = {
    cert,
    key: readFileSync(certificate.key),
    ca: cert,
    requestCert: true,
    rejectUnauthorized: true,
  };
  const server = createServer(tls, (request, response) => {
    serve(pods, request, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else
        response
          .writeHead(error instanceof ApiError ? error.status : 500)
          .end(messageOf(error));
    });
  });
  await once(server.listen(0, NODE_IP), 'listening');
  return (server.address() as AddressInfo).port;
}

async function serve(
  pods: PodRegistry,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { pathname, searchParams: query } = new URL(
    request.url ?? '/',
    `https://${NODE_IP}`,
  );
  const [, route, namespace, podName, containerName] = pathname.split('/');
  if (route !== 'containerLogs')
    throw new ApiError(400, "The local stack's kubelet serves only logs");
  if (query.has('sinceSeconds'))
    throw new ApiError(
      400,
      `The local stack's logs have no times of their own. Leave out "sinceSeconds".`,
    );

  const container = pods
    .find(namespace, podName)
    ?.containers.find(({ spec }) => spec.name === containerName);
  if (!container)
    throw new ApiError(
      400,
      `container "${containerName}" in pod "${podName}" is not available`,
    );

  const id = chooseRun(container, query.get('previous') === 'true');
  const count = (name: string): number | undefined =>
    query.has(name) ? Number(query.get(name)) : undefined;
  const startedAt = startOf(container, id);
  const log = readLog({
    startedAt: query.get('timestamps') === 'true' ? startedAt : undefined,
    file: container.logFile(id),
    tailLines: count('tailLines'),
    limitBytes: count('limitBytes'),
    follow: () =>
      query.get('follow') === 'true' &&
      !response.destroyed &&
      container.running &&
      container.status.containerID === id,
  });
  response.writeHead(200, { 'content-type': 'text/plain' }).flushHeaders();
  if (Date.parse(query.get('sinceTime') ?? '') > Date.parse(startedAt))
    response.end();
  else await pipeline(log, response);
}

function startOf({ status }: Container, id: string): string {
  const { state, lastState } = status;
  const run =
    lastState?.terminated?.containerID === id
      ? lastState.terminated
      : (state?.running ?? state?.terminated);
  return run?.startedAt ?? new Date(0).toISOString();
}

/** The id of the run whose log is meant, or a real kubelet's refusal. */
function chooseRun({ status, context }: Container, previous: boolean): string {
  const subject = `container "${status.name}" in pod "${context.pod.metadata.name}"`;
  const id = previous
    ? status.lastState?.terminated?.containerID
    : status.containerID;
  if (id) return id;
  if (previous)
    throw new ApiError(400, `previous terminated ${subject} not found`);

  const reason = status.state?.waiting?.reason;
  if (!reason) throw new ApiError(400, `${subject} is terminated`);
  const explanations: Record<string, string> = {
    ErrImagePull: "image can't be pulled",
    ImagePullBackOff: 'trying and failing to pull image',
  };
  throw new ApiError(
    400,
    `${subject} is waiting to start: ${explanations[reason] ?? reason}`,
  );
}
