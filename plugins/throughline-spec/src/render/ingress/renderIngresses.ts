import type { JsonObject } from '@backstage/types';
import { isPlain, UNPLAIN_SEGMENT, type Exposure } from '../../defaults/routes';
import type { Path } from '../../lint/finding';
import { checkAllowed, checkOpen, choicesIn } from '../allowed';
import type { Manifest, Rendering } from '../manifest';
import { objectMetadata, statedMetadata } from '../metadata';
import {
  BLOCKED_PORT,
  blockedServiceName,
  renderBlockedService,
} from '../service';
import { ISSUER_ANNOTATION } from './certificates';
import { fiaasRules, isExposed } from './fiaasRules';
import { servedRules, classAndHost, type Rule } from './rules';
import {
  checkScopeHolds,
  CLASS_ANNOTATION,
  findScope,
  scopeAnnotations,
} from './scopes';
import {
  hostCertificateOf,
  tlsAnnotations,
  tlsEntries,
  type HostCertificate,
} from './tls';

// With the last slash, a controller that matches prefixes by character still lets /_next/ through.
const INTERNAL_PATH = '/_/';
const PLAIN_PATH = /^[-\w/.~%]*$/;
/** `/`, or a pattern whose plain start does not rule out `/_/`. */
const COVERS_INTERNAL = /^\/($|_?(\.[*+]|[^-\w/.~%]))/;

/** What one Ingress holds. */
interface Plan {
  name: string;
  exposure: Exposure;
  certificate: HostCertificate;
  rules: Rule[];
}

/** One Ingress for each set of annotations, scope and issuer, after the Service that blocked paths lead to. */
export function renderIngresses(rendering: Rendering): Manifest[] {
  const { platform, settings, fiaas } = rendering;
  if (settings.routing.items.length === 0) return [];
  const served = fiaas ? fiaasRules(rendering) : servedRules(rendering);
  const blocked =
    (platform.blockInternalPaths ?? !fiaas)
      ? blockingRules(rendering, served)
      : [];
  const ingresses = planIngresses(rendering, [...served, ...blocked]).map(
    plan => renderIngress(rendering, plan),
  );
  return blocked.length > 0
    ? [renderBlockedService(rendering), ...ingresses]
    : ingresses;
}

/** At most one for each host: controllers refuse the same host and path in two Ingresses. */
function blockingRules(rendering: Rendering, served: Rule[]): Rule[] {
  const opened = new Set(
    served
      .filter(({ path }) => path === '/_' || path === INTERNAL_PATH)
      .map(rule => classAndHost(rendering, rule)),
  );
  const exposing = served.filter(
    rule =>
      COVERS_INTERNAL.test(rule.path) &&
      !opened.has(classAndHost(rendering, rule)),
  );
  const blocked = {
    path: INTERNAL_PATH,
    service: blockedServiceName(rendering.name),
    port: BLOCKED_PORT,
  };
  return [
    ...new Map(
      exposing.map(rule => [
        classAndHost(rendering, rule),
        { ...rule, ...blocked },
      ]),
    ).values(),
  ];
}

function planIngresses(rendering: Rendering, rules: Rule[]): Plan[] {
  const { name, settings, fiaas } = rendering;
  const groups = fiaas ? [] : settings.routing.groups;
  // The spec's own groups keep their numbers, whatever issuers the operator adds.
  let lastNumber = groups.filter(({ suffix }) => suffix).length;
  const plans: Plan[] = [];
  const same = (a: HostCertificate, b: HostCertificate): boolean =>
    a.issuer === b.issuer && a.issuerKey === b.issuerKey;

  for (const rule of rules) {
    const { exposure } = rule;
    const certificate = hostCertificateOf(rendering, exposure, rule.host);
    const plan = plans.find(
      other =>
        other.exposure === exposure && same(other.certificate, certificate),
    );
    if (plan) {
      plan.rules.push(rule);
      continue;
    }
    const usual =
      groups.find(group => group === exposure)?.suffix ??
      (isPlain(exposure) ? '' : undefined);
    const keepsName =
      usual !== undefined &&
      same(certificate, hostCertificateOf(rendering, exposure));
    plans.push({
      name: name + (keepsName ? usual : `-${++lastNumber}`),
      exposure,
      certificate,
      rules: [rule],
    });
  }
  return plans;
}

function renderIngress(rendering: Rendering, plan: Plan): Manifest {
  const { exposure, rules } = plan;
  const scope = findScope(rendering, exposure);
  const stated: [Path, Record<string, string>][] = [
    [
      ['annotations', 'ingress'],
      statedMetadata(rendering, 'ingress').annotations,
    ],
    [['ingress', exposure.item, 'annotations'], exposure.annotations],
  ];
  for (const [path, map] of stated) {
    checkScopeHolds(rendering, scope, path, map);
    for (const key of Object.keys(map).filter(name =>
      ISSUER_ANNOTATION.test(name),
    ))
      checkAllowed(rendering, 'issuers', {
        path: [...path, key],
        name: map[key],
      });
  }
  for (const choice of choicesIn(...stated[1]))
    checkOpen(rendering, 'annotations', 'ingressAnnotations', choice);

  const metadata = objectMetadata(rendering, 'ingress');
  const annotations = {
    ...metadata.annotations,
    ...exposure.annotations,
    ...(rendering.fiaas && {
      'fiaas/expose': String(isExposed(rendering, exposure)),
    }),
    ...tlsAnnotations(plan.certificate),
    ...scopeAnnotations(scope),
  };
  const hosts = [...new Set(rules.map(rule => rule.host))];
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { ...metadata, name: plan.name, annotations },
    spec: {
      // Kubernetes refuses an Ingress that names its class both ways.
      ingressClassName:
        CLASS_ANNOTATION in annotations
          ? undefined
          : (scope?.ingressClass ?? rendering.platform.ingressClass),
      tls: tlsEntries(rendering, plan, hosts),
      rules: hosts.map(host => ({
        host,
        http: {
          paths: rules
            .filter(rule => rule.host === host)
            .map(rule => renderPath(rule, rendering.fiaas)),
        },
      })),
    },
  };
}

function renderPath({ path, service, port }: Rule, fiaas: boolean): JsonObject {
  const isPrefix =
    !fiaas && PLAIN_PATH.test(path) && !UNPLAIN_SEGMENT.test(path);
  return {
    path,
    pathType: isPrefix ? 'Prefix' : 'ImplementationSpecific',
    backend: { service: { name: service, port: { number: port } } },
  };
}
