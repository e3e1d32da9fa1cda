import type { Step } from '../../contract/plan';
import type { Hidden, SecretsPreview, StepSecrets } from '../../contract/secrets';
import { targetsOf } from '../../core/burst/steps';
import { listed } from '../../core/format';
import { inheritanceOf, variablesSetBy } from '../../core/secrets/inheritance';
import type { ICollected } from '../bundle/collect';
import { orNull } from '../io/faults';
import type { IProvision, ISituation } from '../planning/provision';
import { Candidates, type ICandidate } from './candidates';
import { burstDestination, homeDestination, readDecisions } from './consent';
import { Destination, type IHaving } from './destinations';
import type { IServerEstate } from './estate';
import { type IParcel, MOST_BYTES, pack, toItem } from './parcel';
import { secretWarnings } from './warnings';

type Inheritance = ReturnType<typeof inheritanceOf>;

export async function provideSecrets(
  situation: ISituation,
  steps: Step[],
  collected: ICollected
): Promise<IProvision<SecretsPreview>> {
  const { host, request } = situation;
  const atHome = request.remote ? steps.filter(({ compute }) => !compute.burst) : [];
  if (!atHome.length && !steps.some(({ compute }) => targetsOf(compute).length)) {
    return { steps, warnings: [], shown: null };
  }
  const [candidates, { estate, notes }] = await Promise.all([
    Candidates.find(situation, collected),
    findEstate(situation, atHome)
  ]);
  const heirs = new Map(estate ? atHome.map(s => [s, inheritanceOf(estate, s.compute)]) : []);
  const { home, bursts } = await weighAll(situation, candidates, steps, atHome, heirs);
  const destinations = [...(home ? [home] : []), ...bursts];

  const sentHome = (step: Step) => home?.sentTo(step) ?? [];
  const [sent, away] = await Promise.all([
    pack(host, MOST_BYTES.home, steps.flatMap(sentHome), name => candidates.valueOf(name)),
    pack(
      host,
      MOST_BYTES.away,
      bursts.flatMap(burst => burst.sent),
      name => candidates.valueOf(name)
    )
  ]);
  const wanted = hiddenAmong(destinations.flatMap(destination => destination.wanted));
  const secretsOf = (step: Step): StepSecrets => {
    const { inherited, hidden } = heirs.get(step) ?? {};
    const items = sentHome(step).map(toItem);
    return {
      ...(inherited && !isEmpty(inherited) && { inherited }),
      ...(items.length > 0 && { sent: { secret: sent!.name, items } }),
      ...(away && awayPart(away, step, bursts)),
      hidden: joined([wanted, ...(hidden ? [hidden] : [])])
    };
  };

  const inherited = {
    ...joined([...heirs.values()].map(({ hidden }) => hidden)),
    podDefaults: [...new Set([...heirs.values()].flatMap(heir => heir.inherited.podDefaults))],
    pullSecrets: estate?.pullSecrets ?? []
  };
  const isLacking = (name: string) => (step: Step) =>
    !havingOf(step, heirs.get(step)).variables.has(name) &&
    // The keys of a whole Secret are not known here.
    !step.compute.secrets.some(({ path, key }) => !path && !key);
  const shown: SecretsPreview = {
    inherited,
    destinations: destinations.map(({ target, offers }) => ({ target, offers })),
    missing: candidates.missing.filter(name => steps.every(isLacking(name)))
  };
  const hasNews =
    !isEmpty(inherited) || shown.missing.length || destinations.some(({ offers }) => offers.length);
  const parcels = [sent, away].flatMap(parcel => parcel ?? []);
  return {
    steps: steps.map(step => {
      const { hidden, ...along } = secretsOf(step);
      return isEmpty(hidden) && !Object.keys(along).length
        ? step
        : { ...step, secrets: { ...along, hidden } };
    }),
    warnings: [...notes, ...secretWarnings(shown)].map(message => ({ message })),
    shown: hasNews ? shown : null,
    async supply(planned, { target, note }) {
      if (parcels.length && target) {
        const { safeOf } = await import('./safe');
        await Promise.all(parcels.map(parcel => safeOf(target).put(parcel)));
      } else if (parcels.length) {
        const names = listed(parcels.map(({ name }) => name));
        note(
          `The Secret ${names} does not exist yet; compile again with a cluster, which creates it.`
        );
      }
      return planned;
    }
  };
}

async function findEstate(
  situation: ISituation,
  atHome: Step[]
): Promise<{ estate: IServerEstate | null; notes: string[] }> {
  const isInPod = atHome.length > 0 && situation.host.env.KUBERNETES_SERVICE_HOST;
  const home = isInPod ? await openHome(situation) : null;
  const notes: string[] = [];
  if (!home) {
    return { estate: null, notes };
  }
  const { readEstate, unlessAway } = await import('./estate');
  const estate = await unlessAway(readEstate(home, atHome), ({ message }) =>
    notes.push(`The server's PodDefaults and Secrets are unknown, so jobs inherit none. ${message}`)
  );
  return { estate, notes: [...notes, ...(estate?.warnings ?? [])] };
}

/** Null where no cluster is chosen. */
async function openHome({ request }: ISituation) {
  return (request.home?.() ?? Promise.resolve(null)).catch(orNull);
}

async function weighAll(
  situation: ISituation,
  candidates: Candidates,
  steps: Step[],
  atHome: Step[],
  heirs: Map<Step, Inheritance>
): Promise<{ home: Destination | null; bursts: Destination[] }> {
  const { host, request } = situation;
  const all = await readDecisions(host, request.file);
  const decidedFor = (place: string | null) => all.filter(one => one.destination === place);
  const cluster = all.length && atHome.length ? await openHome(situation) : null;
  const targets = [...new Set(steps.flatMap(({ compute }) => targetsOf(compute)))];
  const [home, ...bursts] = await Promise.all([
    atHome.length
      ? Destination.weigh(candidates, {
          target: 'cluster',
          decisions: decidedFor(cluster && homeDestination(cluster.client)),
          allowed: request.send ?? [],
          steps: new Map(atHome.map(step => [step, havingOf(step, heirs.get(step))]))
        })
      : null,
    ...targets.map(target =>
      Destination.weigh(candidates, {
        target,
        decisions: decidedFor(burstDestination(target)),
        allowed: request.sendToBursts ?? [],
        steps: new Map(
          steps
            .filter(({ compute }) => targetsOf(compute).includes(target))
            .map(step => [step, havingOf(step)])
        )
      })
    )
  ]);
  return { home, bursts };
}

function havingOf({ compute, environment, data }: Step, heir?: Inheritance): IHaving {
  return {
    variables: new Set([
      ...variablesSetBy(compute),
      ...environment,
      ...Object.keys(data?.variables ?? {}),
      ...(heir?.provided ?? [])
    ]),
    paths: [
      ...[...compute.secrets, ...compute.volumes].flatMap(({ path }) => path || []),
      ...(heir?.hidden.paths ?? [])
    ]
  };
}

function awayPart({ name }: IParcel, step: Step, bursts: Destination[]): Pick<StepSecrets, 'away'> {
  const sent = bursts.map(burst => [burst.target, burst.sentTo(step).map(toItem)] as const);
  const items = [
    ...new Map(sent.flatMap(([, all]) => all.map(one => [one.key, one] as const))).values()
  ];
  const targets = Object.fromEntries(
    sent.map(([target, all]) => [target, all.map(one => one.key)])
  );
  return items.length ? { away: { secret: name, items, targets } } : {};
}

function hiddenAmong(candidates: ICandidate[]): Hidden {
  return {
    variables: candidates.flatMap(({ name, file }) => (file ? [] : name)),
    paths: candidates.flatMap(({ file }) => file?.origin ?? [])
  };
}

function joined(all: Hidden[]): Hidden {
  const union = (field: keyof Hidden) => [...new Set(all.flatMap(one => one[field]))];
  return { variables: union('variables'), paths: union('paths') };
}

function isEmpty(lists: Record<string, unknown[]>): boolean {
  return Object.values(lists).every(list => list.length === 0);
}
