import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { checked, marked, placesOf } from '../support/marked.js';
import { textAt, Upgrading } from '../support/packages.js';
import { done } from '../support/project.js';
import { testWith } from '../support/tools.js';

const release = Number(/javac (\d+)/.exec(spawnSync('javac', ['-version'], { encoding: 'utf8' }).stdout ?? '')?.[1]);
const withJdk = testWith('a JDK', release >= 11);
const JARS = ['--upgrade', 'loom-2.0.jar', '--upgrade-from', 'loom-1.0.jar'];

/** `types` are sources by their types' names below `org.loom`. Those named in `without` are left out of the jar. */
function buildJar(folder, version, types, { without = [], resources = {} } = {}) {
  const [sources, classes] = [`build/${version}/sources`, `build/${version}/classes`];
  const files = Object.entries(types).map(([name, text]) => {
    const path = `org.loom.${name}`.split('.');
    folder.write(`${sources}/${path.join('/')}.java`, `package ${path.slice(0, -1).join('.')}; ${text}`);
    return `${sources}/${path.join('/')}.java`;
  });
  execFileSync('javac', ['-proc:none', '-nowarn', '-d', classes, ...files], { cwd: folder.root });
  for (const name of without) rmSync(folder.path(`${classes}/org/loom/${name}.class`));
  for (const [name, text] of Object.entries(resources)) folder.write(`${classes}/${name}`, text);
  execFileSync('jar', ['cf', `loom-${version}.jar`, '-C', classes, '.'], { cwd: folder.root });
}

function projectWith(code) {
  const folder = new Upgrading();
  for (const [name, text] of Object.entries(code)) folder.write(`src/${name}`, text);
  return folder;
}

const seal = (folder, ...args) => done(folder.cli('run', '--workspace', 'src', ...args));
const differenceIn = ({ root }) =>
  textAt(
    root,
    'artifacts',
    readdirSync(`${root}/artifacts`).find((name) => name.startsWith('01-source-content')),
  );

function placesWith(severity, { rules, findings }) {
  const ids = rules.filter((rule) => rule.severity === severity).map(({ id }) => id);
  return placesOf(findings.filter(({ rule_id }) => ids.includes(rule_id)));
}

const OLD = {
  Frame: 'public class Frame { public void oil() {} public void rest() {} }',
  Loom: `public class Loom extends Frame {
    public int width; public static final int WARP = 1;
    public Loom() {} public Loom(String name) {}
    public void weave() {} public void weave(int rows) {}
    public void load(java.util.ArrayList<String> yarns) {} public void tighten(int by) {} public void tag(String one) {}
    public void dye(Object colour) {} public void trim() {} public void fold() {} public void stop() {}
    public void hum() {} public void count(String what) {} public void thread(Bobbin bobbin) {}
    public static Loom make() { return null; } public Loom twin() { return this; }
    public Shuttle shuttle() { return null; }
    public static class Pedal {} public enum Mode { PLAIN, TWILL }
  }`,
  Shuttle: 'public class Shuttle { public void fly() {} public void land() {} public enum Style { FLAT } }',
  Bobbin: 'public class Bobbin { public void wind() {} }',
  Reed: 'public class Reed {}',
  'internal.Cam': 'public class Cam {}',
  'internal.Gear': 'public class Gear {}',
};
const NEW = {
  Frame: 'public class Frame {}',
  Machine: 'class Machine<T> extends Frame { public void stop() {} public void count(T what) {} }',
  Loom: `public class Loom extends Machine<String> {
    public static final int WARP = 1;
    public Loom() {} public void oil() {}
    public void weave() {} public void weave(String pattern) {}
    public void load(java.util.List<String> yarns) {} public void tighten(long by) {} public void tag(String... all) {}
    public void dye(String colour) {} private void trim() {} protected void fold() {}
    public final void hum() {} public void thread(org.loom.parts.Bobbin bobbin) {}
    public static Loom make() { return null; } @Deprecated public Loom twin() { return this; }
    public Rapier shuttle() { return null; }
    public enum Mode { PLAIN } public enum Style { FLAT }
  }`,
  'parts.Bobbin': 'public class Bobbin { public void wind() {} }',
  Rapier: 'public class Rapier { public void land() {} }',
  Reed: 'public abstract class Reed {}',
};
const CODE = {
  'Mill.java': `import org.loom.*;
class Mill {
  void work(Loom loom, Frame frame, java.util.ArrayList<String> yarns) {
    loom.weave();
    loom.weave(3); // !
    Loom.make().weave(3); // !
    java.util.function.IntConsumer rows = loom::weave; // !
    new Loom();
    new Loom("east"); // !
    int width = loom.width; // !
    int warp = Loom.WARP;
    loom.load(yarns);
    loom.tighten(1);
    loom.tag("wool");
    loom.dye("red");
    loom.dye(7); // !
    loom.trim(); // !
    loom.fold(); // !
    loom.stop();
    loom.count("rows");
    loom.oil();
    frame.oil(); // !
    loom.rest(); // !
    loom.hum();
    loom.twin(); // ?
    Object pedal = new Loom.Pedal(); // !
    Object mode = Loom.Mode.TWILL; // !
    Shuttle shuttle; // !
    loom.shuttle().fly(); // !
    loom.shuttle().land();
    Bobbin bobbin = null; // !
    loom.thread(bobbin);
    new Reed(); // !
    new Reed() {};
    org.loom.internal.Cam cam; // !
  }
}
`,
  'Jacquard.java': `class Jacquard extends org.loom.Loom {
  Jacquard() {
    super("punched"); // !
  }
  @Override public void weave(int rows) {} // !
  @Override public void weave() { fold(); }
  @Override public void hum() {} // !
  @Override public void tighten(int by) {} // !
  @Override public void oil() {}
  @Override public void count(String what) {}
}
`,
  'Migrated.java': `import org.loom.*;
import org.loom.parts.Bobbin;
class Migrated {
  void work(Loom loom, Bobbin bobbin) {
    loom.weave("twill");
    loom.thread(bobbin);
  }
}
`,
};

describe('an upgrade of Java', { timeout: 300_000 }, () => {
  withJdk('finds what the new jar breaks, with no class path set, and spares what still compiles', async () => {
    const folder = projectWith(CODE);
    buildJar(folder, '1.0', OLD);
    buildJar(folder, '2.0', NEW);
    await seal(folder, ...JARS);
    const result = await checked(folder);
    expect(placesWith('HIGH', result)).toEqual(marked(CODE));
    expect(placesWith('MEDIUM', result)).toEqual(marked(CODE, '?'));
    const replaced = result.rules.flatMap(({ replacement }) => replacement?.symbol?.module ?? []);
    expect(replaced).toEqual(['org.loom.parts.Bobbin']);
    expect(differenceIn(folder)).not.toMatch(/Gear|Loom\.stop|Loom\.count/);
  });

  withJdk('goes by what is installed if the old jar is lost, until a run gets it again', async () => {
    const folder = projectWith({ 'A.java': 'class A { Object a = org.loom.Loom.make().width; }\n' });
    buildJar(folder, '1.0', {
      Loom: 'public class Loom { public int width; public static Loom make() { return null; } }',
    });
    buildJar(folder, '2.0', { Loom: 'public class Loom { public static Loom make() { return null; } }' });
    await seal(folder, ...JARS);
    const emptyCache = () => rmSync(folder.home.path('cache'), { recursive: true });
    emptyCache();
    await seal(folder);
    rmSync(folder.path('loom-1.0.jar'));
    expect(placesOf((await checked(folder)).findings)).toEqual(['A.java:1']);

    emptyCache();
    const lacking = await checked(folder);
    expect(lacking.incomplete).toHaveLength(1);
    expect(JSON.stringify(lacking)).toMatch(/PACKAGE_MISSING.*loom 1\.0.*ruleseal run --run-config/);
    folder.write('src/A.java', 'class A { int width; Object a = width; }\n');
    expect((await checked(folder)).incomplete).toEqual([]);
  });

  withJdk(
    'runs no processor and no initialiser of a jar, and calls nothing gone behind a missing supertype',
    async () => {
      const folder = projectWith({ 'A.java': '@Deprecated class A { Object a = org.loom.Loom.OLD; }\n' });
      const mark = `static { new java.io.File(${JSON.stringify(folder.path('ran'))}).mkdir(); }`;
      const Tool = `public class Tool extends javax.annotation.processing.AbstractProcessor implements com.sun.source.util.Plugin { ${mark}
      public boolean process(java.util.Set<? extends javax.lang.model.element.TypeElement> a, javax.annotation.processing.RoundEnvironment b) { return false; }
      public String getName() { return "tool"; } public void init(com.sun.source.util.JavacTask task, String... args) {} }`;
      const services = ['javax.annotation.processing.Processor', 'com.sun.source.util.Plugin'];
      const resources = Object.fromEntries(services.map((name) => [`META-INF/services/${name}`, 'org.loom.Tool']));
      const old = {
        Loom: `public class Loom { public static Object OLD; ${mark} }`,
        Reed: 'public class Reed { public void beat() {} }',
        Comb: 'public class Comb { public void part() {} }',
      };
      const next = {
        Loom: `public class Loom { ${mark} }`,
        Reed: 'public class Reed extends Base {}',
        Comb: 'public class Comb implements Toothed {}',
        Base: 'public class Base {}',
        Toothed: 'public interface Toothed {}',
      };
      buildJar(folder, '1.0', { Tool, ...old }, { resources });
      buildJar(folder, '2.0', { Tool, ...next }, { resources, without: ['Base', 'Toothed'] });
      await seal(folder, ...JARS);
      const { rules, findings } = await checked(folder);
      expect(rules.map(({ name }) => name)).toEqual(['org.loom.Loom.OLD is removed']);
      expect(findings).toHaveLength(1);
      expect(differenceIn(folder)).toContain('org.loom.Base');
      expect(existsSync(folder.path('ran'))).toBe(false);
      // An ordinary javac does start the processor, so the mark can show.
      spawnSync('javac', ['-processorpath', 'loom-1.0.jar', '-d', 'build', 'src/A.java'], { cwd: folder.root });
      expect(existsSync(folder.path('ran'))).toBe(true);
    },
  );

  withJdk('refuses a jar with a class that javac cannot read', async () => {
    const folder = projectWith({});
    buildJar(folder, '1.0', { Loom: 'public class Loom {}' });
    buildJar(folder, '2.0', { Reed: 'public class Reed {}' }, { resources: { 'org/loom/Loom.class': 'cut short' } });
    const { stderr } = await done(folder.cli('run', '--workspace', 'src', ...JARS), 2);
    expect(stderr).toContain('javac cannot read org.loom.Loom in loom 2.0');
  });

  withJdk('compares two releases of the JDK with one, also for code in the later syntax', async () => {
    const code = {
      'A.java': `class A {
  void f(Thread thread) throws Exception {
    javax.activation.DataSource source; // !
    var other = thread;
    other.destroy(); // !
    other.stop(new Error()); // !
    other.interrupt();
    Object boxed = new Long(1); // ?
    Object encoder = new sun.misc.BASE64Encoder(); // !
    sun.misc.Unsafe unsafe;
  }
}
`,
    };
    const folder = projectWith(code);
    await seal(folder, '--upgrade', 'jdk@11', '--upgrade-from', 'jdk@8');
    const result = await checked(folder);
    expect(placesWith('HIGH', result)).toEqual(marked(code));
    expect(placesWith('MEDIUM', result)).toEqual(marked(code, '?'));
    expect(result.incomplete).toEqual([]);
  });
});

withJdk("a guide's rule is joined with the overload that is gone, and overruled for what stays", async () => {
  const folder = projectWith({ 'A.java': 'class A {}\n' });
  const loom = (methods) => ({ Loom: `public class Loom { ${methods} public void spin() {} public void oil() {} }` });
  buildJar(folder, '1.0', loom('public void spin(String yarn) {} public void card() {}'));
  buildJar(folder, '2.0', loom(''));
  const items = ['spin', 'oil', 'card'].map((name) => `- \`org.loom.Loom.${name}()\` was removed.`);
  folder.write('guide.md', ['# Upgrading loom for Java', '## Removed', ...items].join('\n\n'));
  await seal(folder, ...JARS, '--source', 'guide.md');
  const { rules } = JSON.parse(textAt(folder.root, 'artifacts', '01-breaking-changes-manifest.json'));
  expect(rules.map(({ symbols: [{ name, parameters }], joins }) => [name, parameters, joins.length]).sort()).toEqual([
    ['card', [], 1],
    ['spin', ['String'], 1],
  ]);
  expect(textAt(folder.root, 'artifacts', '01-evidence-map.json')).toContain('still has org.loom.Loom.oil');
});

withJdk(
  'a class can no longer inherit from a type that has become final, or is of another kind',
  async () => {
    const code = {
      'Mill.java': `import org.loom.*;
      class Mill extends Frame<String> {} // !
      class Shed extends org.loom.Beam {} // !
      class Comb implements Runnable, Reed { public void run() {} } // !
      interface Fine extends Reed {} // !
      class Hook extends Pedal<Beam> implements Comparable<Reed> { Frame<String> frame; public int compareTo(Reed other) { return 0; } }`,
    };
    const folder = projectWith(code);
    const Pedal = 'public class Pedal<T> {}';
    buildJar(folder, '1.0', {
      Pedal,
      Frame: 'public class Frame<T> {}',
      Beam: 'public class Beam {}',
      Reed: 'public interface Reed {}',
      Mode: 'public enum Mode { PLAIN {} }',
    });
    buildJar(folder, '2.0', {
      Pedal,
      Frame: 'public interface Frame<T> {}',
      Beam: 'public final class Beam {}',
      Reed: 'public class Reed {}',
      Mode: 'public enum Mode { PLAIN }',
    });
    await seal(folder, ...JARS);
    const { findings } = await checked(folder);
    expect(placesOf(findings.filter(({ rule_id }) => rule_id.endsWith('KIND_CHANGED')))).toEqual(marked(code));
    expect(differenceIn(folder)).not.toContain('Mode');
  },
  60_000,
);

withJdk(
  'a class that lacks a method which is abstract now is found, unless it may have that from elsewhere',
  async () => {
    const code = {
      'Mill.java': `import org.loom.*;
      class Comb implements Runnable, Reed { public void run() {} public void beat() {} } // !
      class Ready implements Reed { public void beat() {} public int dents() { return 1; } }
      class Derived extends Ready implements Reed {}
      abstract class Half implements Reed {}
      interface Fine extends Reed {}
      class Inner implements Reed { public void beat() {} class Other { int dents() { return 1; } } } // !
      class Mill extends Frame<String> { Reed reed; } // !
      class Own extends Frame<Reed> { public void lift(Reed one) {} }
      class Plain extends Shed { Object made = new Shed() {}; }
      class Maker { Reed reed = new Reed() { public void beat() {} }; } // !
      class Soft implements Pedal {}`,
    };
    const folder = projectWith(code);
    buildJar(folder, '1.0', {
      Reed: 'public interface Reed { void beat(); }',
      Frame: 'public class Frame<T> { public void lift(T one) {} }',
      Shed: 'public abstract class Shed extends Frame<String> {}',
      Pedal: 'public interface Pedal {}',
    });
    buildJar(folder, '2.0', {
      Reed: 'public interface Reed { void beat(); int dents(); }',
      Frame: 'public abstract class Frame<T> { public abstract void lift(T one); }',
      Shed: 'public abstract class Shed extends Frame<String> { public void lift(String one) {} }',
      Pedal: 'public interface Pedal { default void press() {} boolean equals(Object other); }',
    });
    await seal(folder, ...JARS);
    const { findings } = await checked(folder);
    expect(placesOf(findings.filter(({ rule_id }) => rule_id.endsWith('KIND_CHANGED')))).toEqual(marked(code));
    expect(differenceIn(folder)).toContain('`org.loom.Reed` has more abstract methods.');
  },
  60_000,
);
