import com.sun.source.tree.*;
import com.sun.source.util.*;
import com.sun.tools.javac.api.JavacTaskImpl;
import com.sun.tools.javac.code.Symbol;
import com.sun.tools.javac.comp.Attr;
import com.sun.tools.javac.comp.AttrContext;
import com.sun.tools.javac.comp.Enter;
import com.sun.tools.javac.comp.Env;
import com.sun.tools.javac.comp.Flow;
import com.sun.tools.javac.parser.ParserFactory;
import com.sun.tools.javac.parser.ScannerFactory;
import com.sun.tools.javac.tree.JCTree;
import com.sun.tools.javac.tree.TreeMaker;
import com.sun.tools.javac.util.Log;
import java.io.*;
import java.lang.module.ModuleFinder;
import java.lang.reflect.Field;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;
import javax.lang.model.element.*;
import javax.lang.model.type.*;
import javax.lang.model.util.Types;
import javax.tools.*;

/**
 * Prints what some names resolve to in a set of sources, one reference to a line, with tabs between its fields.
 * With no names, it prints the sources' errors instead.
 * The arguments are the folder that javac.ts has filled, and a release of the JDK if it is not this one. Nothing is generated or run.
 */
public class References {
  static final PrintWriter OUT = new PrintWriter(new OutputStreamWriter(System.out, StandardCharsets.UTF_8));
  /** Attributed trees stay in memory for as long as their task does. */
  static final int FILES_PER_TASK = 4000;
  /** A name that begins with a package of two words or more. */
  static final String QUALIFIED = "[a-z]\\w*(\\.[a-z]\\w*)+\\.[A-Z][\\w.$]*";
  static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();
  static final Map<String, List<Source>> BY_PACKAGE = new HashMap<>();
  static String folder, classPath, release;
  static RandomAccessFile texts;
  static Set<String> names;
  /** Those of the names for which the types of the receiver and the arguments are printed too. */
  static Set<String> typedNames;

  public static void main(String[] args) throws IOException {
    folder = args[0];
    release = args.length > 1 ? args[1] : null;
    classPath = Files.readString(Paths.get(folder, "path.txt"));
    texts = new RandomAccessFile(new File(folder, "texts"), "r");
    names = new HashSet<>(Files.readAllLines(Paths.get(folder, "names.txt")));
    typedNames = new HashSet<>(Files.readAllLines(Paths.get(folder, "typed-names.txt")));
    Map<String, List<Source>> byRoot = new LinkedHashMap<>();
    for (String line : Files.readAllLines(Paths.get(folder, "files.txt"))) {
      Source source = new Source(line.split("\t", -1));
      byRoot.computeIfAbsent(source.root, key -> new ArrayList<>()).add(source);
      BY_PACKAGE.computeIfAbsent(source.packageName, key -> new ArrayList<>()).add(source);
    }
    for (Layer layer : Layer.of(byRoot.values())) {
      List<Source> asked = layer.classes.values().stream().filter(source -> source.isAsked).collect(Collectors.toList());
      for (int from = 0; from < asked.size(); from += FILES_PER_TASK) {
        resolve(layer, asked.subList(from, Math.min(asked.size(), from + FILES_PER_TASK)));
      }
    }
    OUT.println("done\t" + System.getProperty("java.version"));
    OUT.flush();
  }

  /** A crash costs one file. If it comes before any is attributed, the halves are tried apart. */
  static void resolve(Layer layer, List<Source> sources) throws IOException {
    // The empty folder as processor path also keeps compiler plugins on the class path from starting.
    List<String> options = new ArrayList<>(List.of("-proc:none", "-processorpath", folder, "-sourcepath", folder, "-cp", classPath,
        "-implicit:none", "-Xprefer:source", "-nowarn", "-Xmaxerrs", "1000000", "-XDshould-stop.ifError=ATTR", "-XDignore.symbol.file"));
    if (release != null) options.addAll(List.of("--release", release));
    // This keeps the error of a call at its name. The short form would move it to an argument.
    if (!names.isEmpty()) options.add("-Xdiags:verbose");
    if (layer.module != null) options.addAll(List.of("--patch-module", layer.module + "=" + folder));
    Map<Object, Long> firstFaults = new HashMap<>();
    DiagnosticListener<JavaFileObject> listener = found -> {
      if (found.getKind() != Diagnostic.Kind.ERROR) return;
      if (found.getSource() instanceof Source) ((Source) found.getSource()).errors.add((int) found.getPosition());
      // Of a preview feature, javac reads all, and only says that it is off.
      if (!found.getCode().contains("preview.feature")) firstFaults.merge(found.getSource(), Math.max(0, found.getPosition()), Math::min);
      if (names.isEmpty() && found.getSource() instanceof Source) OUT.println("error\t" + ((Source) found.getSource()).index + "\t" + found.getMessage(Locale.ROOT).replaceAll("\\s+", " ")
          + "\t" + found.getCode() + "\t" + found.getPosition() + "\t" + found.getStartPosition() + "\t" + found.getEndPosition());
    };
    try (Sources manager = new Sources(layer)) {
      JavacTaskImpl task = (JavacTaskImpl) COMPILER.getTask(new StringWriter(), manager, listener, options, null, sources);
      if (release != null) allowAllSyntax(task);
      List<CompilationUnitTree> units = new ArrayList<>();
      try {
        task.parse().forEach(units::add);
        if (units.size() < sources.size()) throw new IllegalStateException("javac 11 gives no trees after a crash");
        for (Source source : sources) if (firstFaults.containsKey(source)) OUT.println("unparsed\t" + source.index + "\t" + firstFaults.get(source));
        if (!names.isEmpty()) for (CompilationUnitTree unit : units) new Pruner().scan(unit, null);
        task.enter();
      } catch (RuntimeException | AssertionError | StackOverflowError crash) {
        int middle = sources.size() / 2;
        if (middle > 0) for (List<Source> half : List.of(sources.subList(0, middle), sources.subList(middle, sources.size()))) resolve(layer, half);
        return;
      }
      for (int at = 0; at < units.size(); at++) {
        try {
          for (Tree type : units.get(at).getTypeDecls()) {
            JCTree.JCClassDecl declared = type instanceof ClassTree ? (JCTree.JCClassDecl) type : null;
            if (declared == null || declared.sym == null) continue;
            Attr.instance(task.getContext()).attribClass(declared.pos(), declared.sym);
            if (names.isEmpty()) analyseFlow(task, declared);
          }
          new Printer(task, units.get(at), sources.get(at)).scan(units.get(at), null);
          OUT.println("attributed\t" + sources.get(at).index);
        } catch (RuntimeException | AssertionError | StackOverflowError crash) {
          // A file that is not reported as attributed counts as failed.
        }
      }
    }
  }

  /** `--release` is given for its API. It also sets the syntax, but code that is on its way to a later release may have that one's. */
  static void allowAllSyntax(JavacTaskImpl task) {
    try {
      for (Object factory : List.of(ParserFactory.instance(task.getContext()), ScannerFactory.instance(task.getContext()))) {
        Field level = factory.getClass().getDeclaredField("source");
        level.setAccessible(true);
        level.set(factory, com.sun.tools.javac.code.Source.DEFAULT);
      }
    } catch (ReflectiveOperationException unknown) {
      throw new IllegalStateException("this javac's parser is not known", unknown);
    }
  }

  /** javac itself skips this step as soon as any file has an error, and only this step sees an exception that is not caught. */
  static void analyseFlow(JavacTaskImpl task, JCTree.JCClassDecl declared) {
    Env<AttrContext> env = Enter.instance(task.getContext()).getEnv(declared.sym);
    Log log = Log.instance(task.getContext());
    JavaFileObject previous = log.useSource(env.toplevel.sourcefile);
    try {
      Attr.instance(task.getContext()).postAttr(declared);
      Flow.instance(task.getContext()).analyzeTree(env, TreeMaker.instance(task.getContext()).forToplevel(env.toplevel));
    } finally {
      log.useSource(previous);
    }
  }

  static class Source extends SimpleJavaFileObject {
    final String index, root, packageName, binaryName;
    final long offset;
    final int length;
    final boolean isAsked;
    /** The offsets at which javac has reported an error. */
    final Set<Integer> errors = new HashSet<>();

    /** Fields: index, whether it is asked about, offset and length of its text, root, package, name of the file. */
    Source(String[] fields) {
      super(URI.create("source:/" + fields[0] + "/" + fields[6] + ".java"), Kind.SOURCE);
      index = fields[0];
      isAsked = fields[1].equals("true");
      offset = Long.parseLong(fields[2]);
      length = Integer.parseInt(fields[3]);
      root = fields[4];
      packageName = fields[5];
      binaryName = (packageName.isEmpty() ? "" : packageName + ".") + fields[6];
    }

    @Override public String getCharContent(boolean ignoreErrors) throws IOException {
      byte[] bytes = new byte[length];
      texts.seek(offset);
      texts.readFully(bytes);
      return new String(bytes, StandardCharsets.UTF_8);
    }
  }

  /** Sources that can be compiled together: they have no class twice, and patch the same module of the JDK or none. */
  static class Layer {
    final String module;
    final Map<String, Source> classes = new LinkedHashMap<>();

    Layer(String module) {
      this.module = module;
    }

    static List<Layer> of(Collection<List<Source>> roots) {
      Map<String, String> modules = new HashMap<>();
      boolean hasModules = release == null || Integer.parseInt(release) > 8;
      if (hasModules) ModuleFinder.ofSystem().findAll().forEach(found -> found.descriptor().packages().forEach(name -> modules.put(name, found.descriptor().name())));
      List<Layer> layers = new ArrayList<>();
      for (List<Source> root : roots) {
        Map<String, Long> counts = root.stream().collect(Collectors.groupingBy(source -> modules.getOrDefault(source.packageName, ""), TreeMap::new, Collectors.counting()));
        String most = Collections.max(counts.keySet(), Comparator.comparing(counts::get)), module = most.isEmpty() ? null : most;
        Layer fitting = null;
        for (Layer layer : layers) {
          if (fitting == null && Objects.equals(layer.module, module) && root.stream().noneMatch(source -> layer.classes.containsKey(source.binaryName))) fitting = layer;
        }
        if (fitting == null) layers.add(fitting = new Layer(module));
        for (Source source : root) fitting.classes.put(source.binaryName, source);
      }
      return layers;
    }
  }

  /** Offers the workspace's other sources by their packages, so that javac reads only those that it needs. */
  static class Sources extends ForwardingJavaFileManager<JavaFileManager> {
    final Layer layer;

    Sources(Layer layer) {
      super(COMPILER.getStandardFileManager(ignored -> {}, null, StandardCharsets.UTF_8));
      this.layer = layer;
    }

    @Override public Iterable<JavaFileObject> list(Location location, String name, Set<JavaFileObject.Kind> kinds, boolean deep) throws IOException {
      Location own = layer.module == null ? StandardLocation.SOURCE_PATH : getLocationForModule(StandardLocation.PATCH_MODULE_PATH, layer.module);
      if (location != own) return super.list(location, name, kinds, deep);
      Map<String, JavaFileObject> found = new LinkedHashMap<>();
      for (Source source : kinds.contains(JavaFileObject.Kind.SOURCE) ? BY_PACKAGE.getOrDefault(name, List.of()) : List.<Source>of()) {
        Source chosen = layer.classes.getOrDefault(source.binaryName, layer.module == null ? source : null);
        if (chosen != null) found.putIfAbsent(source.binaryName, chosen);
      }
      return found.values();
    }

    @Override public String inferBinaryName(Location location, JavaFileObject file) {
      return file instanceof Source ? ((Source) file).binaryName : super.inferBinaryName(location, file);
    }

    @Override public Location getLocationForModule(Location location, JavaFileObject file) throws IOException {
      return file instanceof Source ? getLocationForModule(location, layer.module) : super.getLocationForModule(location, file);
    }

    @Override public boolean contains(Location location, FileObject file) throws IOException {
      return file instanceof Source || super.contains(location, file);
    }

    @Override public boolean isSameFile(FileObject a, FileObject b) {
      return a instanceof Source || b instanceof Source ? a == b : super.isSameFile(a, b);
    }
  }

  /** Empties each method that spells none of the names, since attributing bodies is most of the work. */
  static class Pruner extends TreeScanner<Void, Void> {
    int spelled;

    void count(CharSequence name) {
      if (names.contains(name.toString())) spelled++;
    }

    @Override public Void visitIdentifier(IdentifierTree tree, Void none) {
      count(tree.getName());
      return null;
    }

    @Override public Void visitMemberSelect(MemberSelectTree tree, Void none) {
      count(tree.getIdentifier());
      return super.visitMemberSelect(tree, none);
    }

    @Override public Void visitMemberReference(MemberReferenceTree tree, Void none) {
      count(tree.getName());
      return super.visitMemberReference(tree, none);
    }

    @Override public Void visitMethod(MethodTree tree, Void none) {
      count(tree.getName());
      scan(Arrays.asList(tree.getModifiers(), tree.getReturnType()), none);
      for (List<? extends Tree> part : List.of(tree.getTypeParameters(), tree.getParameters(), tree.getThrows())) scan(part, none);
      int before = spelled;
      scan(tree.getBody(), none);
      // A constructor calls one of its superclass without spelling its name.
      if (tree.getReturnType() == null) spelled++;
      if (spelled == before && tree.getBody() != null) ((JCTree.JCBlock) tree.getBody()).stats = com.sun.tools.javac.util.List.nil();
      return null;
    }
  }

  static class Printer extends TreePathScanner<Void, Void> {
    final JavacTask task;
    final Trees trees;
    final Types types;
    final CompilationUnitTree unit;
    final Source source;
    final String text;
    final Imports imports;
    boolean isImport;

    Printer(JavacTask task, CompilationUnitTree unit, Source source) throws IOException {
      this.task = task;
      this.unit = unit;
      this.source = source;
      trees = Trees.instance(task);
      types = task.getTypes();
      text = source.getCharContent(true);
      imports = new Imports(trees, unit);
    }

    @Override public Void visitPackage(PackageTree tree, Void none) {
      return scan(tree.getAnnotations(), none);
    }

    @Override public Void visitImport(ImportTree tree, Void none) {
      isImport = true;
      super.visitImport(tree, none);
      isImport = false;
      return null;
    }

    @Override public Void visitIdentifier(IdentifierTree tree, Void none) {
      boolean creates = tree.getName().contentEquals("super") && argumentsOf(tree) != null;
      if (!creates) {
        note(tree.getName(), tree, tree, null, argumentsOf(tree), false);
        return null;
      }
      for (Tree outer : getCurrentPath()) {
        if (!(outer instanceof ClassTree)) continue;
        Tree extended = ((ClassTree) outer).getExtendsClause();
        if (extended != null) note(simpleName(extended), tree, tree, extended, argumentsOf(tree), true);
        break;
      }
      return null;
    }

    @Override public Void visitMemberSelect(MemberSelectTree tree, Void none) {
      note(tree.getIdentifier(), tree, tree.getExpression(), tree.getExpression(), argumentsOf(tree), false);
      return super.visitMemberSelect(tree, none);
    }

    @Override public Void visitMemberReference(MemberReferenceTree tree, Void none) {
      Tree qualifier = tree.getQualifierExpression();
      boolean creates = tree.getMode() == MemberReferenceTree.ReferenceMode.NEW;
      note(creates ? simpleName(qualifier) : tree.getName(), creates ? qualifier : tree, qualifier, qualifier, null, creates);
      return super.visitMemberReference(tree, none);
    }

    @Override public Void visitNewClass(NewClassTree tree, Void none) {
      Tree type = tree.getIdentifier() instanceof ParameterizedTypeTree ? ((ParameterizedTypeTree) tree.getIdentifier()).getType() : tree.getIdentifier();
      note(simpleName(type), type, null, type, tree.getArguments(), true);
      return super.visitNewClass(tree, none);
    }

    @Override public Void visitMethod(MethodTree tree, Void none) {
      if (names.contains(tree.getName().toString()) && tree.getReturnType() != null) noteDeclaration(tree);
      return super.visitMethod(tree, none);
    }

    /** A supertype that has lost the method, or is not on the class path, had it if a rule says so. */
    void noteDeclaration(MethodTree tree) {
      String name = tree.getName().toString(), excuse = "";
      Element method = trees.getElement(getCurrentPath());
      Set<String> owners = new LinkedHashSet<>(), related = new LinkedHashSet<>();
      String parameters = method != null ? parametersOf(method) : tree.getParameters().stream().map(one -> simpleName(one.getType())).collect(Collectors.joining(","));
      Lineage lineage = lineageOfClass(getCurrentPath().getParentPath());
      if (Collections.disjoint(tree.getModifiers().getFlags(), Set.of(Modifier.STATIC, Modifier.PRIVATE))) {
        TypeElement own = method == null ? null : (TypeElement) method.getEnclosingElement();
        List<Element> namesakes = lineage.membersNamed(name).filter(one -> one.getEnclosingElement() != own).collect(Collectors.toList());
        List<Element> overridden = namesakes.stream().filter(one -> own != null && one.getKind() == ElementKind.METHOD && task.getElements().overrides((ExecutableElement) method, (ExecutableElement) one, own)).collect(Collectors.toList());
        for (Element member : overridden) {
          owners.addAll(lineage.heirsOf(member));
          if (excuse.isEmpty()) excuse = excuseFor(member);
        }
        if (!overridden.isEmpty()) parameters = parametersOf(overridden.get(overridden.size() - 1));
        boolean mayOverride = overridden.stream().allMatch(one -> Collections.disjoint(one.getModifiers(), Set.of(Modifier.FINAL, Modifier.STATIC, Modifier.PRIVATE)));
        // javac lets a parameter of an unknown type override anything.
        boolean isSure = method != null && ((ExecutableElement) method).getParameters().stream().allMatch(one -> isKnown(one.asType()));
        if (!overridden.isEmpty() && mayOverride && isSure) answer("compiles", ((JCTree) tree).pos, false);
        boolean hasLostItsTarget = overridden.isEmpty() && tree.getModifiers().getAnnotations().stream().anyMatch(one -> simpleName(one.getAnnotationType()).equals("Override"));
        for (TypeElement above : lineage.known) {
          if (above == own) continue;
          boolean hasNamesake = namesakes.stream().anyMatch(one -> inherits(above, one));
          (hasNamesake && !hasLostItsTarget ? related : owners).add(nameOf(above));
        }
        owners.addAll(lineage.absent);
      }
      int at = ((JCTree) tree).pos;
      print(name, at, at, "declaration", "METHOD", String.join(",", owners), parameters, excuse, String.join(",", related));
    }

    /** `spelled` ends with the name. Where javac cannot be sure of the overload, each that fits gets a line. */
    void note(CharSequence simple, Tree spelled, Tree before, Tree qualifier, List<? extends Tree> passed, boolean creates) {
      String name = simple.toString();
      if (!names.contains(name) || endOf(spelled) <= 0) return;
      Tree leaf = getCurrentPath().getLeaf();
      int start = (int) trees.getSourcePositions().getStartPosition(unit, leaf);
      int at = spelled instanceof IdentifierTree ? (int) trees.getSourcePositions().getStartPosition(unit, spelled) : text.lastIndexOf(name, endOf(spelled) - name.length());
      int from = before == null ? start : endOf(before) - 1;
      if (typedNames.contains(name)) {
        if (qualifier != null) printType(at, qualifier);
        if (passed != null) passed.forEach(one -> printType(at, one));
      }
      String role = isImport ? "import" : passed != null || creates ? "call" : "reference";
      String unknown = passed == null ? "" : String.join(",", Collections.nCopies(passed.size(), "?"));
      if (qualifier == null) qualifier = annotationTypeAround();
      boolean mayBeType = !creates && passed == null && !(leaf instanceof MemberReferenceTree);

      String absentOwner = qualifier == null ? null : imports.absentTypeOf(qualifier, unit);
      String absentName = mayBeType && (qualifier == null || absentOwner == null || isTypeName(name)) ? imports.absentName(leaf, unit) : null;
      Element element = absentOwner == null && absentName == null ? trees.getElement(getCurrentPath()) : null;
      boolean isKnown = element != null && isKnown(element.asType()) && (passed == null || element instanceof ExecutableElement) && !isGuessedPackage(element);
      // A variable or a field is known also if its type is not.
      isKnown |= element instanceof VariableElement && passed == null;
      boolean isAnonymous = isKnown && creates && element.getEnclosingElement().getSimpleName().length() == 0;
      if (isKnown && isAnonymous) element = superConstructorOf(element);
      isKnown &= element != null;
      Lineage lineage = qualifier == null ? lineageAround() : new Lineage().add(absentOwner == null ? typeOf(qualifier) : null, absentOwner);
      if (isKnown && qualifier == null && element.getEnclosingElement() instanceof TypeElement) lineage.add(element.getEnclosingElement().asType(), null);
      if (isKnown && (passed == null || passed.stream().allMatch(one -> isKnown(typeOf(one))))) {
        print(name, at, from, role, element, lineage);
        if (!hasError(leaf, passed != null)) answer("compiles", at, creates);
        return;
      }

      String staticOwner = isKnown ? null : isImport ? absentOwner : qualifier == null ? imports.staticOwnerOf(name, unit) : null;
      if (absentName != null && (staticOwner == null || isTypeName(name))) {
        // A nested type is inherited like any member.
        boolean isNested = qualifier != null && !isImport && (absentOwner != null || !lineage.known.isEmpty());
        Stream<String> meant = isNested ? lineage.names().stream().map(type -> type.equals("?") ? type : type + "." + name) : Stream.of(absentName);
        print(name, at, from, role, "CLASS", meant.collect(Collectors.joining(",")), "");
        return;
      }
      Lineage searched = isKnown && qualifier == null ? new Lineage().add(element.getEnclosingElement().asType(), null) : lineage;
      List<Element> fitting = new ArrayList<>();
      searched.membersNamed(creates ? "<init>" : name).forEach(member -> {
        boolean isHidden = fitting.stream().anyMatch(lower -> parametersOf(lower).equals(parametersOf(member)));
        boolean isInReach = creates ? member.getEnclosingElement() == searched.known.get(0) : !mayBeType || isImport || !(member instanceof ExecutableElement);
        if (isInReach && takes(member, passed) && !isHidden) fitting.add(member);
      });
      for (Element member : fitting) print(name, at, from, role, member, lineage);
      boolean hasUnknownArgument = passed != null && !passed.stream().allMatch(one -> isKnown(typeOf(one)));
      if (!fitting.isEmpty() && hasUnknownArgument && !hasError(leaf, true)) answer("may", at, creates);
      // A supertype that is not known may have an overload that fits better.
      if (!fitting.isEmpty() && (creates || searched.absent.size() < 2 || passed == null || passed.isEmpty())) return;

      // The member is gone from its type, or that type is not on the class path.
      if (staticOwner != null && fitting.isEmpty()) {
        TypeElement owner = task.getElements().getTypeElement(staticOwner);
        if (owner == null) {
          print(name, at, from, role, "IMPORTED", staticOwner, unknown);
          return;
        }
        lineage = new Lineage().add(owner.asType(), null);
      } else if (qualifier == null) lineage.absent.add("?");
      List<String> owners = lineage.names();
      String kind = owners.get(0).equals("?") || !fitting.isEmpty() || (mayBeType && qualifier == null && isTypeName(name)) ? "UNRESOLVED" : creates ? "CONSTRUCTOR" : "MISSING";
      print(name, at, from, role, kind, String.join(",", creates ? owners.subList(0, 1) : owners), unknown, "", "", String.join(",", lineage.absent));
    }

    /** The error of a call stands at its name, or at its parenthesis. */
    boolean hasError(Tree leaf, boolean isCalled) {
      Tree parent = getCurrentPath().getParentPath().getLeaf();
      boolean isCallee = isCalled && parent instanceof MethodInvocationTree && ((MethodInvocationTree) parent).getMethodSelect() == leaf;
      return source.errors.contains(((JCTree) leaf).pos) || (isCallee && source.errors.contains(((JCTree) parent).pos));
    }

    void answer(String answer, int at, boolean creates) {
      OUT.println(answer + "\t" + source.index + "\t" + at + "\t" + creates);
    }

    /** javac takes any name before a dot that it does not know for a package, such as a field of a superclass that is missing. */
    boolean isGuessedPackage(Element element) {
      if (element.getKind() != ElementKind.PACKAGE || isImport) return false;
      TreePath whole = getCurrentPath();
      while (whole.getParentPath().getLeaf() instanceof MemberSelectTree) whole = whole.getParentPath();
      return !whole.getLeaf().toString().matches(QUALIFIED);
    }

    /** The annotation whose element the current name is. */
    Tree annotationTypeAround() {
      TreePath parent = getCurrentPath().getParentPath();
      boolean isAssigned = parent.getLeaf() instanceof AssignmentTree && ((AssignmentTree) parent.getLeaf()).getVariable() == getCurrentPath().getLeaf();
      Tree outer = isAssigned ? parent.getParentPath().getLeaf() : null;
      return outer instanceof AnnotationTree ? ((AnnotationTree) outer).getAnnotationType() : null;
    }

    boolean takes(Element member, List<? extends Tree> passed) {
      if (passed == null) return true;
      if (!(member instanceof ExecutableElement)) return false;
      List<? extends VariableElement> declared = ((ExecutableElement) member).getParameters();
      if (((ExecutableElement) member).isVarArgs()) return passed.size() >= declared.size() - 1;
      return declared.size() == passed.size() && IntStream.range(0, passed.size()).allMatch(at -> {
        TypeMirror given = typeOf(passed.get(at));
        return !isKnown(given) || types.isAssignable(given, types.erasure(declared.get(at).asType()));
      });
    }

    /** Some types and all above them. Those that are not on the class path go by their imports, and `?` stands for the rest. */
    class Lineage {
      final List<TypeElement> known = new ArrayList<>();
      final Set<String> absent = new LinkedHashSet<>();

      Lineage add(TypeMirror type, String absentName) {
        if (type != null && type.getKind() == TypeKind.TYPEVAR) return add(((TypeVariable) type).getUpperBound(), null);
        if (type != null && type.getKind() == TypeKind.INTERSECTION) {
          for (TypeMirror bound : ((IntersectionType) type).getBounds()) add(bound, null);
          return this;
        }
        TypeElement element = absentName == null ? elementOf(type) : null;
        if (absentName != null) absent.add(absentName);
        if (element == null) absent.add("?");
        if (element == null || known.contains(element)) return this;
        known.add(element);
        TreePath declared = trees.getPath(element);
        if (declared != null) addWritten(declared);
        if (element.getSuperclass().getKind() != TypeKind.NONE) add(element.getSuperclass(), null);
        for (TypeMirror above : element.getInterfaces()) add(above, null);
        return this;
      }

      /** The supertypes that a class declaration names and javac does not know. */
      void addWritten(TreePath declared) {
        ClassTree tree = (ClassTree) declared.getLeaf();
        Tree parent = declared.getParentPath().getLeaf();
        List<Tree> written = new ArrayList<>(tree.getImplementsClause());
        written.add(0, parent instanceof NewClassTree ? ((NewClassTree) parent).getIdentifier() : tree.getExtendsClause());
        for (Tree above : written) if (above != null) add(typeOf(above), imports.absentName(above, declared.getCompilationUnit()));
      }

      Stream<Element> membersNamed(String name) {
        Name wanted = task.getElements().getName(name);
        return known.stream().<Element>flatMap(type -> type.getEnclosedElements().stream()).filter(member -> member.getSimpleName().equals(wanted));
      }

      /** The type that declares a member, and then those that have it from there. */
      List<String> heirsOf(Element member) {
        return Stream.concat(Stream.of(member.getEnclosingElement()), known.stream().filter(type -> inherits(type, member))).map(References::nameOf).distinct().collect(Collectors.toList());
      }

      List<String> names() {
        return Stream.concat(known.stream().map(References::nameOf), absent.stream()).collect(Collectors.toList());
      }
    }

    Lineage lineageOfClass(TreePath declared) {
      Lineage lineage = new Lineage();
      addClass(lineage, declared);
      return lineage;
    }

    /** Where a bare name may come from. */
    Lineage lineageAround() {
      Lineage lineage = new Lineage();
      for (TreePath path = getCurrentPath(); path != null; path = path.getParentPath()) if (path.getLeaf() instanceof ClassTree) addClass(lineage, path);
      return lineage;
    }

    /** javac gives an anonymous class no symbol if it does not know what that extends. */
    void addClass(Lineage lineage, TreePath declared) {
      TypeElement element = ((JCTree.JCClassDecl) declared.getLeaf()).sym;
      if (element != null) lineage.add(element.asType(), null);
      lineage.addWritten(declared);
    }

    boolean inherits(TypeElement type, Element member) {
      return types.isSubtype(types.erasure(type.asType()), types.erasure(member.getEnclosingElement().asType()));
    }

    TypeElement elementOf(TypeMirror type) {
      boolean isClass = type != null && (type.getKind() == TypeKind.DECLARED || type.getKind() == TypeKind.TYPEVAR);
      return isClass ? (TypeElement) types.asElement(types.erasure(type)) : null;
    }

    /** An anonymous class passes its arguments on to the constructor of its superclass that takes the same. */
    Element superConstructorOf(Element constructor) {
      TypeElement above = elementOf(((TypeElement) constructor.getEnclosingElement()).getSuperclass());
      for (Element member : above == null ? List.<Element>of() : above.getEnclosedElements()) {
        if (member.getKind() == ElementKind.CONSTRUCTOR && parametersOf(member).equals(parametersOf(constructor))) return member;
      }
      return null;
    }

    List<? extends Tree> argumentsOf(Tree callee) {
      Tree parent = getCurrentPath().getParentPath().getLeaf();
      boolean isCalled = parent instanceof MethodInvocationTree && ((MethodInvocationTree) parent).getMethodSelect() == callee;
      return isCalled ? ((MethodInvocationTree) parent).getArguments() : null;
    }

    /** Why javac gives no warning here, if the element is deprecated: section 9.6.4.6 of the language's specification. */
    String excuseFor(Element used) {
      if (!task.getElements().isDeprecated(used)) return "";
      boolean isTerminal = ((Symbol) used).isDeprecatedForRemoval();
      for (TreePath path = getCurrentPath(); path != null; path = path.getParentPath()) {
        Tree leaf = path.getLeaf();
        Element around = leaf instanceof ClassTree || leaf instanceof MethodTree || leaf instanceof VariableTree ? trees.getElement(path) : null;
        if (around == null) continue;
        if (!isTerminal && task.getElements().isDeprecated(around)) return "deprecated";
        String suppressed = around.getAnnotationMirrors().stream().map(Object::toString).filter(one -> one.contains("SuppressWarnings")).collect(Collectors.joining());
        if (suppressed.contains(isTerminal ? "removal" : "deprecation")) return "suppressed";
      }
      return "";
    }

    /** Fields: file, the offset of the name that it is given to, its start, its end, its type and those above that. */
    void printType(int at, Tree given) {
      if (!isKnown(typeOf(given))) return;
      Set<String> known = new LinkedHashSet<>();
      addWithSupertypes(typeOf(given), known);
      long start = trees.getSourcePositions().getStartPosition(unit, given);
      OUT.println("type\t" + source.index + "\t" + at + "\t" + start + "\t" + endOf(given) + "\t" + String.join(",", known));
    }

    void addWithSupertypes(TypeMirror type, Set<String> known) {
      if (!isKnown(type) || type.getKind() == TypeKind.NULL) known.add("?");
      else if (known.add(task.getTypes().erasure(((com.sun.tools.javac.code.Type) type).baseType()).toString().replaceAll("@\\S+\\s*", "")) && !type.getKind().isPrimitive() && type.getKind() != TypeKind.PACKAGE && type.getKind() != TypeKind.VOID)
        for (TypeMirror above : task.getTypes().directSupertypes(type)) addWithSupertypes(above, known);
    }

    int endOf(Tree tree) {
      return (int) trees.getSourcePositions().getEndPosition(unit, tree);
    }

    /** A member is also that of the receiver's types that inherit it, and is related to those whose method it overrides. */
    void print(String name, int at, int from, String role, Element element, Lineage receiver) {
      Element owner = element instanceof QualifiedNameable ? element : element.getEnclosingElement();
      boolean isMember = owner instanceof TypeElement && owner != element && element.getKind() != ElementKind.CONSTRUCTOR;
      String owners = isMember ? String.join(",", receiver.heirsOf(element)) : owner instanceof QualifiedNameable ? nameOf(owner) : "";
      String overridden = element.getKind() != ElementKind.METHOD ? "" : receiver.membersNamed(name)
          .filter(one -> one.getKind() == ElementKind.METHOD && task.getElements().overrides((ExecutableElement) element, (ExecutableElement) one, (TypeElement) owner))
          .map(one -> nameOf(one.getEnclosingElement())).collect(Collectors.joining(","));
      print(name, at, from, role, element.getKind().name(), owners, parametersOf(element), excuseFor(element), overridden);
    }

    /** Fields: file, name, its offset, the offset where a hit on it may begin, role, kind of element, owners, parameter types, excuse, related types, absent types. */
    void print(String name, int at, int from, String... rest) {
      OUT.println("name\t" + source.index + "\t" + name + "\t" + at + "\t" + from + "\t" + String.join("\t", rest));
    }
  }

  /** Names what is not on the class path. A single import says what a name is, also where javac then takes it for another type. */
  static class Imports {
    final Trees trees;
    /** javac would search the whole file for each variable. */
    final Map<Element, TreePath> declarations = new HashMap<>();

    Imports(Trees trees, CompilationUnitTree unit) {
      this.trees = trees;
      new TreePathScanner<Void, Void>() {
        @Override public Void visitVariable(VariableTree tree, Void none) {
          declarations.put(((JCTree.JCVariableDecl) tree).sym, getCurrentPath());
          return super.visitVariable(tree, none);
        }
      }.scan(unit, null);
    }

    /** The whole name of a type as it is written. Null if javac has resolved it, or if no import settles it. */
    String absentName(Tree written, CompilationUnitTree unit) {
      if (written instanceof ParameterizedTypeTree) return absentName(((ParameterizedTypeTree) written).getType(), unit);
      if (written instanceof AnnotatedTypeTree) return absentName(((AnnotatedTypeTree) written).getUnderlyingType(), unit);
      Symbol symbol = symbolOf(written);
      boolean isResolved = symbol != null && (symbol instanceof VariableElement || isKnown(symbol.asType()));
      if (written instanceof IdentifierTree) {
        String imported = importOf(written.toString(), unit, false);
        boolean isOutranked = symbol instanceof TypeElement && symbol.owner instanceof PackageElement && !nameOf(symbol).equals(imported);
        return !isResolved || isOutranked || symbol instanceof PackageElement ? imported : null;
      }
      if (!(written instanceof MemberSelectTree) || !Character.isUpperCase(((MemberSelectTree) written).getIdentifier().charAt(0))) return null;
      Tree qualifier = ((MemberSelectTree) written).getExpression();
      String outer = absentName(qualifier, unit);
      if (outer == null && isResolved) return null;
      if (outer == null && symbolOf(qualifier) instanceof TypeElement && isKnown(typeOf(qualifier))) {
        // A constant that is gone is looked for in the supertypes too.
        return isTypeName(((MemberSelectTree) written).getIdentifier().toString()) ? nameOf(symbolOf(qualifier)) + "." + ((MemberSelectTree) written).getIdentifier() : null;
      }
      if (outer != null) return outer + "." + ((MemberSelectTree) written).getIdentifier();
      boolean isWhole = written.toString().matches(QUALIFIED) && !(symbolOf(headOf(written)) instanceof VariableElement);
      return isWhole || unit.getImports().stream().anyMatch(one -> one.getQualifiedIdentifier() == written) ? written.toString() : null;
    }

    /** The same for the type of an expression, by the declaration that gives it. */
    String absentTypeOf(Tree expression, CompilationUnitTree unit) {
      if (expression instanceof ParenthesizedTree) return absentTypeOf(((ParenthesizedTree) expression).getExpression(), unit);
      if (expression instanceof TypeCastTree) return absentName(((TypeCastTree) expression).getType(), unit);
      if (expression instanceof NewClassTree) return absentName(((NewClassTree) expression).getIdentifier(), unit);
      if (expression instanceof IdentifierTree && expression.toString().equals("super")) {
        for (Tree outer : trees.getPath(unit, expression)) if (outer instanceof ClassTree) return absentName(((ClassTree) outer).getExtendsClause(), unit);
      }
      Symbol symbol = symbolOf(expression instanceof MethodInvocationTree ? ((MethodInvocationTree) expression).getMethodSelect() : expression);
      if (!(symbol instanceof VariableElement || symbol instanceof ExecutableElement)) return absentName(expression, unit);
      TreePath declared = declarations.computeIfAbsent(symbol, trees::getPath);
      Tree tree = declared == null ? null : declared.getLeaf();
      if (tree instanceof MethodTree) return absentName(((MethodTree) tree).getReturnType(), declared.getCompilationUnit());
      if (!(tree instanceof VariableTree)) return null;
      VariableTree variable = (VariableTree) tree;
      boolean isInferred = variable.getType() == null || trees.getSourcePositions().getEndPosition(declared.getCompilationUnit(), variable.getType()) < 0;
      if (!isInferred) return absentName(variable.getType(), declared.getCompilationUnit());
      return variable.getInitializer() instanceof NewClassTree ? absentTypeOf(variable.getInitializer(), declared.getCompilationUnit()) : null;
    }

    /** The type from which a member is imported by name. Null if several give one of that name. */
    String staticOwnerOf(String name, CompilationUnitTree unit) {
      String imported = importOf(name, unit, true);
      return imported == null ? null : imported.substring(0, imported.lastIndexOf('.'));
    }

    static String importOf(String name, CompilationUnitTree unit, boolean mustBeStatic) {
      Set<String> found = unit.getImports().stream().filter(one -> one.isStatic() || !mustBeStatic).<Tree>map(one -> one.getQualifiedIdentifier())
          .filter(path -> path instanceof MemberSelectTree && ((MemberSelectTree) path).getIdentifier().contentEquals(name)).map(Object::toString).collect(Collectors.toSet());
      return found.size() == 1 ? found.iterator().next() : null;
    }

    static Tree headOf(Tree path) {
      return path instanceof MemberSelectTree ? headOf(((MemberSelectTree) path).getExpression()) : path;
    }

    static Symbol symbolOf(Tree tree) {
      return tree instanceof JCTree.JCIdent ? ((JCTree.JCIdent) tree).sym : tree instanceof JCTree.JCFieldAccess ? ((JCTree.JCFieldAccess) tree).sym : null;
    }
  }

  static boolean isTypeName(String name) {
    return name.matches("[A-Z].*[a-z].*");
  }

  static TypeMirror typeOf(Tree tree) {
    return ((JCTree) tree).type;
  }

  static boolean isKnown(TypeMirror type) {
    return type != null && type.getKind() != TypeKind.ERROR && type.getKind() != TypeKind.NONE && type.getKind() != TypeKind.OTHER;
  }

  static String nameOf(Element type) {
    return type == null ? "?" : ((QualifiedNameable) type).getQualifiedName().toString();
  }

  static String parametersOf(Element element) {
    if (!(element instanceof ExecutableElement)) return "";
    return ((ExecutableElement) element).getParameters().stream().map(one -> one.asType().toString().replaceAll("<.*>|@\\S+\\s*", "")).collect(Collectors.joining(","));
  }

  static String simpleName(Tree type) {
    return type.toString().replaceAll("(?s)<.*", "").replaceAll("(?s).*[.\\s]", "");
  }
}
