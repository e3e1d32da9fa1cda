import JSON5 from 'json5';
import { messageOf, SlipwayError } from '../../contract/errors';
import { Profile } from '../../contract/profiles';
import { type Fields, fieldsOf, isFields } from '../fields';
import { checkJson, checkNesting } from '../text/json';
import { checkLength, parseYaml } from '../text/yaml';
import { asText, Gathered } from './gathered';
import { readKubeflowForm } from './kubeflow';
import { helmDefaults, isKubeSpawnerProfile, readKubeSpawnerProfile } from './kubespawner';

const DEEPEST = 12;
const LISTS = ['profiles', 'profileList', 'profile_list'];
const HOLDS_PROFILES = /spawnerFormDefaults|profileList|profile_list/;
const FORMS =
  "use Slipway's own form, KubeSpawner's profile_list as JSON or YAML, or Kubeflow's spawner_ui_config.yaml";

/** Read profiles in any form that we know, as text or parsed. `where` begins a sentence. */
export function readProfiles(source: unknown, where: string, into = new Gathered()): Gathered {
  try {
    checkNesting(source, where);
    if (!new Reader(into, where).list(source, {}, 0)) {
      into.note(`${where} holds no profiles; ${FORMS}.`);
    }
  } catch (error) {
    into.note(unreadable(where, error));
  }
  return into;
}

export function unreadable(where: string, error: unknown): string {
  if (error instanceof SlipwayError) {
    return error.message;
  }
  const cause = messageOf(error).split('\n')[0].replace(/:$/, '');
  return `${where} is not valid JSON or YAML (${cause}); correct it.`;
}

/** Each method returns whether it has found something that is meant as profiles. */
class Reader {
  constructor(
    private readonly into: Gathered,
    private readonly where: string
  ) {}

  /** A place where profiles are expected. `defaults` is for those of KubeSpawner. */
  list(source: unknown, defaults: Fields, depth: number): boolean {
    if (depth > DEEPEST) {
      return false;
    }
    if (typeof source === 'string') {
      const documents = parseText(source, this.where).filter(
        document => document !== source.trim()
      );
      return any(documents, document => this.list(document, defaults, depth + 1));
    }
    if (Array.isArray(source)) {
      this.into.checkRoom(source.length);
      source.forEach((entry, at) => this.entry(entry, `Entry ${at + 1}`, defaults, depth));
      return true;
    }
    if (!isFields(source)) {
      return false;
    }
    if (this.wrapped(source, depth)) {
      return true;
    }
    if (isKubeSpawnerProfile(source) || isOurs(source)) {
      return this.entry(source, 'It', defaults, depth);
    }
    const named = Object.entries(source).filter(([, entry]) => entry !== null);
    if (!named.some(([, entry]) => isKubeSpawnerProfile(entry) || isOurs(entry))) {
      return false;
    }
    for (const [key, entry] of named) {
      const naming = isKubeSpawnerProfile(entry) ? { slug: key } : { name: key };
      this.entry(isFields(entry) ? { ...naming, ...entry } : null, `"${key}"`, defaults, depth);
    }
    return true;
  }

  private entry(entry: unknown, label: string, defaults: Fields, depth: number): true {
    if (isKubeSpawnerProfile(entry)) {
      readKubeSpawnerProfile(entry, defaults, this.into);
    } else if (isOurs(entry) || (isFields(entry) && 'name' in entry)) {
      this.into.add(entry);
    } else {
      try {
        if (!this.list(entry, defaults, depth + 1)) {
          this.into.note(`${label} of the list is not a profile; ${FORMS}.`);
        }
      } catch (error) {
        this.into.note(unreadable(`${label} of the list`, error));
      }
    }
    return true;
  }

  /** Profiles inside something else, such as Helm's values or a ConfigMap. */
  private wrapped(source: unknown, depth: number): boolean {
    if (typeof source === 'string') {
      const documents = HOLDS_PROFILES.test(source)
        ? quietly(() => parseText(source, this.where))
        : [];
      return any(documents, document => this.wrapped(document, depth + 1));
    }
    if (typeof source !== 'object' || !source || depth > DEEPEST) {
      return false;
    }
    const fields = source as Fields;
    return any(Object.entries(fields), ([key, value]) => {
      if (key === 'spawnerFormDefaults' && isFields(value)) {
        readKubeflowForm(value, this.into);
        return true;
      }
      if (LISTS.includes(key)) {
        const defaults = key === 'profileList' ? helmDefaults(fields) : {};
        return this.list(value, defaults, depth + 1);
      }
      return key === 'data' && fields.kind === 'ConfigMap'
        ? any(Object.values(fieldsOf(value)), text =>
            any(
              quietly(() => parseText(asText(text), this.where)),
              document => this.list(document, {}, depth + 1)
            )
          )
        : key !== 'metadata' && this.wrapped(value, depth + 1);
    });
  }
}

/** Ours has plain values where Helm's and Kubeflow's sections of the same names have maps. */
function isOurs(value: unknown): value is Fields {
  const plain = Object.entries(fieldsOf(value)).filter(([, field]) => !isFields(field));
  return (
    plain.some(([key]) => Object.hasOwn(Profile.shape, key)) &&
    !Object.values(fieldsOf(value)).some(isKubeSpawnerProfile)
  );
}

/** Unlike `some`, it visits them all. */
function any<T>(items: T[], visit: (item: T) => boolean): boolean {
  return items.map(visit).includes(true);
}

/** A ConfigMap may hold other files beside the one that is meant. */
function quietly(parse: () => unknown[]): unknown[] {
  try {
    return parse();
  } catch {
    return [];
  }
}

/** JSON5 or YAML. `where` begins the sentence for a text that is past a limit. */
export function parseText(written: string, where: string): unknown[] {
  checkLength(written, where);
  const text = written.replace(/^\uFEFF/, '');
  if (/^\s*[[{/]/.test(text)) {
    checkJson(text, where);
    const json = quietly(() => [JSON5.parse(text)]);
    if (json.length) {
      checkNesting(json[0], where);
      return json;
    }
  }
  return parseYaml(text, where);
}
