import type { Namespace } from '../../kubernetes/Namespace';
import type { Certificate } from '../../model/objects';
import { messageOf } from '../../runtime/messageOf';
import type { ReadinessVerdict } from './ReadinessVerdict';

/** Undefined once all are ready. cert-manager copies an Ingress's labels to its Certificate, so the watch sees it. */
export async function judgeCertificates(
  namespace: Namespace,
  names: string[],
  now: number,
  deadline: number,
): Promise<ReadinessVerdict | undefined> {
  for (const name of names) {
    const trouble = await namespace.cached('Certificate', name).then(
      certificate => describeTrouble(certificate, now),
      error =>
        `cannot be read (is cert-manager installed?): ${messageOf(error)}`,
    );
    if (!trouble) continue;
    const reason = `its pods are ready, but Certificate ${name} ${trouble}`;
    return now >= deadline
      ? { outcome: 'failed', reason }
      : { outcome: 'waiting', reason, wakeAt: deadline };
  }
  return undefined;
}

function describeTrouble(
  certificate: Certificate | undefined,
  now: number,
): string | undefined {
  if (!certificate) return 'has not been created by cert-manager';
  const { notAfter, conditions } = certificate.status ?? {};
  const ready = conditions?.find(({ type }) => type === 'Ready');
  if (ready?.status !== 'True')
    return `is not: ${ready?.message ?? 'it has not been issued'}`;
  if (
    (ready.observedGeneration ?? Infinity) <
    (certificate.metadata.generation ?? 0)
  )
    return 'has not been issued for its new hosts';
  return Date.parse(notAfter ?? '') <= now
    ? `expired at ${notAfter}`
    : undefined;
}
