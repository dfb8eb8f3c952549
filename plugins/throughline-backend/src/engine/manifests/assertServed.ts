import { StepFailure } from '@throughline/backstage-plugin-node';
import type { Manifest } from '@throughline/backstage-plugin-spec';
import { provesRight } from '../../kubernetes/grantedRules';
import type { Namespace } from '../../kubernetes/Namespace';
import { definedResourceOf } from '../../model/manifests/definitions';
import { holdsData } from '../../model/manifests/keeping';
import { kindOf, typeOf, type Resource } from '../../model/objects';
import { READ, WRITE } from '../../model/rights';
import type { Target } from '../../model/rollouts/types';
import type { StageKey } from '../../model/stages';
import { componentFor } from '../../workloads/writing/rights';

type Stage = StageKey & { target: Target };

/**
 * Throws if the cluster lacks the kind of one of the objects, or Throughline a right to it. It comes before any watch of
 * those kinds, since a rollout would wait for a refused watch for ever. A kind that the stage has objects of costs no request.
 */
export async function assertServed(
  namespace: Namespace,
  stage: Stage,
  objects: Manifest[],
): Promise<void> {
  const { cluster, traits } = stage.target;
  const kinds = [...Map.groupBy(objects, kindOf)];
  let reading: ReturnType<Namespace['grantedRules']> | undefined;
  const lacks = await Promise.all(
    kinds.map(async ([kind, [object]]) => {
      const present =
        namespace.isWatched(kind) &&
        (await namespace.cachedOfStage(kind, stage).catch(() => []));
      if (present && present.length > 0) return [];
      const resource = await resourceFor(namespace, cluster, object, objects);
      const needed = traits.ownsObjects
        ? WRITE.filter(verb => verb !== 'delete' || !holdsData(kind))
        : READ;
      const rules = await (reading ??= namespace.grantedRules());
      const verbs = await namespace.lackedVerbs(
        resource,
        needed.filter(verb => !provesRight(rules, resource, verb)),
      );
      const name = [resource.plural, typeOf(kind).group].filter(Boolean);
      return verbs.length > 0 ? [{ resource: name.join('.'), verbs }] : [];
    }),
  );
  const lacking = lacks.flat();
  if (lacking.length === 0) return;

  const byFix = Map.groupBy(lacking, ({ resource }) => componentFor(resource));
  const fixes = [...byFix].map(([component, some]) =>
    component
      ? `apply deploy/${component}`
      : `add a rule for ${some.map(({ resource }) => resource).join(', ')} to the ClusterRole throughline`,
  );
  const what = lacking.map(
    ({ resource, verbs }) => `${resource} (${verbs.join(', ')})`,
  );
  throw new StepFailure(
    `Nothing was deployed, because Throughline lacks rights for namespace ${namespace.name} of cluster ${cluster}: ${what.join(', ')}. Ask the operator to ${fixes.join(' and to ')}, then retry the rollout`,
  );
}

async function resourceFor(
  { discovery }: Namespace,
  cluster: string,
  object: Manifest,
  all: Manifest[],
): Promise<Resource> {
  const kind = kindOf(object);
  const title = `${object.kind} ${object.metadata.name}`;
  const served = await discovery.find(kind);
  if (served && WRITE.some(verb => !served.verbs.includes(verb)))
    throw new StepFailure(
      `Nothing was deployed, because cluster ${cluster} does not keep objects such as ${title}. Remove it from the manifests`,
    );
  const resource = served ?? definedResourceOf(object, all);
  if (resource) return resource;
  const versions = (await discovery.versionsOf(kind)).map(
    other => typeOf(other).apiVersion,
  );
  throw new StepFailure(
    `Nothing was deployed, because ${title} is of ${object.apiVersion}, and cluster ${cluster} ${
      versions.length > 0
        ? `has that kind only in ${versions.join(', ')}. Change its apiVersion`
        : "does not have that kind. Check the kind's spelling, or ask the operator to install its CRD and then retry the rollout"
    }`,
  );
}
