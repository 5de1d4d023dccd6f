import { remember } from '../../../core/maps.js';
import type { ClassBinding, Decorator, Signature } from './bindings.js';
import { chooseAmong, type Declaration, lastPart, type Namespace, type Namespaces } from './namespaces.js';

export type Class = Declaration & { binding: ClassBinding };

/** A class and all above it, in the order in which Python looks for a member. */
interface Lineage {
  classes: Class[];
  /** The identities of the bases that the packages do not define. */
  foreign: string[];
  /** It may have members that no text names. */
  isOpen: boolean;
}

const STANDARD = /^(?:typing|typing_extensions|abc|collections|collections\.abc|enum|builtins)\./;
const MAPPING = 'get items keys values clear copy fromkeys pop popitem setdefault update move_to_end default_factory';
const INTEGER =
  'as_integer_ratio bit_count bit_length conjugate denominator from_bytes imag is_integer numerator real to_bytes';
const STRING = `capitalize casefold center count encode endswith expandtabs find format format_map index isalnum isalpha isascii
  isdecimal isdigit isidentifier islower isnumeric isprintable isspace istitle isupper join ljust lower lstrip maketrans partition
  removeprefix removesuffix replace rfind rindex rjust rpartition rsplit rstrip split splitlines startswith strip swapcase title
  translate upper zfill`;
/** The public members of the standard library's common bases. Any other base may have any member. */
const STANDARD_BASES: [RegExp, string][] = [
  [/^(?:object|Generic|Protocol|ABC|Iterable|Iterator|Sized|Hashable|Container|Collection|Callable)$/, ''],
  [
    /^(?:BaseException|Exception|(?:Value|Type|Key|Index|Lookup|Runtime|Assertion)Error|\w*Warning)$/,
    'args with_traceback add_note',
  ],
  [/^(?:dict|Dict|OrderedDict|defaultdict|Mapping|MutableMapping)$/, MAPPING],
  [
    /^(?:list|List|tuple|Tuple|Sequence|MutableSequence)$/,
    'append clear copy count extend index insert pop remove reverse sort',
  ],
  [/^NamedTuple$/, 'count index _asdict _field_defaults _fields _make _replace'],
  [/^(?:Enum|Flag)$/, 'name value'],
  [/^(?:int|IntEnum|IntFlag)$/, `name value ${INTEGER}`],
  [/^(?:str|StrEnum)$/, `name value ${STRING}`],
];
/** The standard library's decorators that leave a function's arguments and a class's members as they are written. */
const TRANSPARENT =
  /^(?:(?:static|class)method|(?:typing|typing_extensions|abc|contextlib|dataclasses|enum|warnings)\.\w+|functools\.(?:lru_cache|cache|total_ordering))$/;
const COMPUTES_NAME = /\bsetattr\(\s*[\w.]+,(?!\s*['"]\w+['"],)/;
const NO_PARAMETERS: Signature = { parameters: [], isVariadic: false, takesAnyKeyword: false };

export function isClass(declaration: Declaration): declaration is Class {
  return declaration.binding.kind === 'class';
}

/** The members and constructors of the classes of one version. */
export class Classes {
  readonly #spaces: Namespaces;
  readonly #lineages = new Map<string, Lineage>();
  readonly #members = new Map<string, Map<string, Declaration>>();

  constructor(spaces: Namespaces) {
    this.#spaces = spaces;
  }

  lineage(type: Class): Lineage {
    const known = this.#lineages.get(type.identity);
    if (known) return known;
    // A class that seems to be its own base extends an earlier binding of its name.
    this.#lineages.set(type.identity, { classes: [], foreign: ['?'], isOpen: true });
    const { binding, home } = type;
    const above = binding.bases.map((base): Lineage => {
      const target = base && this.#spaces.resolve(home, base);
      if (target?.kind === 'declaration' && isClass(target)) {
        const lineage = this.lineage(target);
        return { ...lineage, isOpen: lineage.isOpen || !target.isSure };
      }
      const identity = target?.identity ?? '?';
      return { classes: [], foreign: [identity], isOpen: listStandardMembers(identity) === undefined };
    });
    const all = [type, ...above.flatMap(({ classes }) => classes)];
    const isComputed = binding.decorators.some((one) => this.decoratorMay(home, one, COMPUTES_NAME));
    const isPatched = this.#spaces.library.listReceivers('*').has(lastPart(type.identity));
    const lineage = {
      classes: all.filter((one, index) => all.findLastIndex(({ identity }) => identity === one.identity) === index),
      foreign: above.flatMap(({ foreign }) => foreign),
      isOpen: binding.isOpen || binding.hasMetaclass || isComputed || isPatched || above.some(({ isOpen }) => isOpen),
    };
    this.#lineages.set(type.identity, lineage);
    return lineage;
  }

  members(type: Class): Map<string, Declaration> {
    return remember(this.#members, type.identity, () => {
      const members = new Map<string, Declaration>();
      for (const owner of this.lineage(type).classes)
        for (const [name, bindings] of owner.binding.members) {
          if (members.has(name)) continue;
          const common = { ...owner, identity: `${owner.identity}.${name}`, owner };
          const chosen = chooseAmong(bindings.map((binding) => ({ ...common, binding })));
          if (chosen?.kind === 'declaration') members.set(name, chosen);
        }
      return members;
    });
  }

  /** Whether it may have a member that is not among its `members`. */
  mayHave(type: Class, name: string): boolean {
    const { isOpen, foreign } = this.lineage(type);
    const isSetElsewhere = this.#spaces.library.listReceivers(name).size > 0;
    return (
      isOpen || !type.isSure || isSetElsewhere || foreign.some((base) => listStandardMembers(base)?.includes(name))
    );
  }

  /** The method that takes the arguments of a call of the class, or the signature that Python makes for it. */
  findConstructor(type: Class): Declaration | Signature | undefined {
    const { classes, foreign } = this.lineage(type);
    if (classes.some(({ binding }) => binding.hasMetaclass)) return undefined;
    const isPlain = foreign.every((base) => listStandardMembers(base)?.length === 0 || lastPart(base) === 'NamedTuple');
    const hasFields = ({ binding }: Class) =>
      binding.decorators.some(({ callee }) => callee?.path.at(-1) === 'dataclass') ||
      /\bNamedTuple\b/.test(binding.text);
    for (const name of ['__init__', '__new__'])
      for (const one of classes) {
        if (one.binding.members.has(name))
          return one === classes[0] || isPlain ? this.members(one).get(name) : undefined;
        if (hasFields(one)) return isPlain ? this.#signFields(one) : undefined;
        if (one.binding.decorators.some((decorator) => this.decoratorMay(one.home, decorator, /__init__/)))
          return undefined;
      }
    return isPlain ? NO_PARAMETERS : undefined;
  }

  #signFields(type: Class): Signature {
    const fields = this.lineage(type)
      .classes.toReversed()
      .flatMap(({ binding }) => [...binding.members]);
    const parameters = fields.flatMap(([name, [one]]) =>
      one?.kind === 'value' && one.field
        ? [[name, { name, isRequired: one.field === 'required', by: 'either' }] as const]
        : [],
    );
    return { ...NO_PARAMETERS, parameters: [...new Map(parameters).values()] };
  }

  /** Whether a decorator may do what that text shows: it cannot be read, or it or its module has such text. */
  decoratorMay(home: Namespace, { callee, text }: Decorator, sign: RegExp): boolean {
    const target = callee && this.#spaces.resolve(home, callee);
    if (target?.kind !== 'declaration') return !TRANSPARENT.test(target?.identity ?? '');
    return sign.test(text) || sign.test(target.home.outline?.text ?? '');
  }
}

function listStandardMembers(identity: string): string[] | undefined {
  const row = STANDARD_BASES.find(([names]) => names.test(identity.replace(STANDARD, '')));
  return row && (row[1].match(/\w+/g) ?? []);
}
