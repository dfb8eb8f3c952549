import type { SourceSelector, WorkloadDefinition } from '../definition';
import type { SourceDocument } from '../documents/SourceDocument';
import { error, quote, type Path } from '../lint/finding';
import { splitHelmKey } from '../values/helmKey';
import { splitImage } from '../values/image';
import { sortedEntries } from '../values/names';
import type { ArtifactReading } from './readDelivery';

interface WorkloadReading {
  workload: WorkloadDefinition;
  document: SourceDocument;
}

/** One place that a document wants for its version. */
interface Claim {
  who: string;
  what: string;
  /** Two claims meet if one's steps begin with the other's. */
  steps: Array<string | number>;
  /** Claims that meet are in harmony if they have the same one. */
  shares?: string;
  fix: string;
  path: Path;
  document: SourceDocument;
}

/** Refuses two versions in one place. What depends on supplied images is checked when a release is cut. */
export function checkPlacements(
  workloads: WorkloadReading[],
  artifacts: ArtifactReading[],
): void {
  const claims = [
    ...artifacts.map(artifactClaim),
    ...workloads.flatMap(workloadClaims),
  ];
  claims.forEach((claim, index) => {
    const rival = claims.slice(0, index).find(other => clash(claim, other));
    if (!rival) return;
    const same = rival.what === claim.what ? 'too' : `as ${rival.what}`;
    claim.document.report(
      error(
        claim.path,
        `${claim.who} sets ${claim.what}, which ${rival.who} sets ${same}, at ${rival.document.place}`,
        claim.fix,
      ),
    );
  });
}

function clash(a: Claim, b: Claim): boolean {
  if (a.shares && a.shares === b.shares && a.what === b.what) return false;
  return a.steps.every(
    (step, index) => index >= b.steps.length || step === b.steps[index],
  );
}

function sourceStep(source: SourceSelector = {}): string {
  return JSON.stringify(sortedEntries(source));
}

function helmClaim(
  key: string,
  source: SourceSelector | undefined,
): Pick<Claim, 'what' | 'steps' | 'fix'> {
  return {
    what: `the Helm value ${quote(key)}`,
    steps: [sourceStep(source), 'helm', ...splitHelmKey(key)],
    fix: 'Give each its own key, or pick different sources with set.source.',
  };
}

function artifactClaim({ artifact, document }: ArtifactReading): Claim {
  const { source, helm } = artifact.set ?? {};
  const base = { who: `the artifact ${artifact.name}`, document };
  if (helm)
    return {
      ...base,
      ...helmClaim(helm, source),
      path: ['spec', 'set', 'helm'],
    };
  return {
    ...base,
    what: 'the target revision',
    // With no source, an artifact's name picks its chart.
    steps: [sourceStep(source ?? { chart: artifact.name }), 'revision'],
    fix: 'Pick different sources with set.source, or name a key of the values in set.helm.',
    path: ['spec', 'set'],
  };
}

function workloadClaims({ workload, document }: WorkloadReading): Claim[] {
  const { name, image, named, set = {} } = workload;
  const root = named ? ['spec'] : [];
  const base = { who: `the workload ${name}`, document };
  if (set.helm)
    return Object.entries(set.helm).map(([part, key]) => ({
      ...base,
      ...helmClaim(key, set.source),
      // Charts often have one key for the registry of all their images.
      shares: part === 'registry' ? part : undefined,
      path: [...root, 'set', 'helm', part],
    }));

  // Specs that are applied may well run two versions of one image.
  const implied = named && image ? splitImage(image).repository : undefined;
  const key = set.kustomize?.image ?? implied;
  if (!key) return [];
  return [
    {
      ...base,
      what: `the Kustomize image ${quote(key)}`,
      steps: [sourceStep(set.source), 'kustomize', key],
      shares: image,
      fix: 'Give them the same image, or each its own name in the manifests and in set.kustomize.image.',
      path: [...root, ...(set.kustomize ? ['set', 'kustomize'] : []), 'image'],
    },
  ];
}
