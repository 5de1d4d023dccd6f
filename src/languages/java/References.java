import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import javax.lang.model.element.*;
import javax.lang.model.type.*;
import javax.tools.*;

/**
 * Prints what some names resolve to in a set of sources, one reference to a line, with tabs between its fields.
 * The arguments are a folder with files.txt and names.txt, and a class path. Nothing is generated or run.
 */
public class References extends TreePathScanner<Void, Void> {
  static final PrintWriter OUT = new PrintWriter(new OutputStreamWriter(System.out, StandardCharsets.UTF_8));
  static JavacTask task;
  static Trees trees;
  static Set<String> names;
  final CompilationUnitTree unit;
  final int file;

  References(CompilationUnitTree unit, int file) {
    this.unit = unit;
    this.file = file;
  }

  public static void main(String[] args) throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    StandardJavaFileManager manager = compiler.getStandardFileManager(ignored -> {}, null, StandardCharsets.UTF_8);
    names = new HashSet<>(Files.readAllLines(Paths.get(args[0], "names.txt")));
    Map<JavaFileObject, Integer> files = new LinkedHashMap<>();
    List<String> paths = Files.readAllLines(Paths.get(args[0], "files.txt"));
    for (int index = 0; index < paths.size(); index++) {
      files.put(manager.getJavaFileObjects(paths.get(index)).iterator().next(), index);
    }
    // The empty folder as processor path also keeps compiler plugins on the class path from starting.
    List<String> options = Arrays.asList("-proc:none", "-processorpath", args[0], "-sourcepath", args[0], "-cp", args[1],
        "-implicit:none", "-nowarn", "-XDshould-stop.ifError=ATTR", "-XDshould-stop.ifNoError=ATTR");
    task = (JavacTask) compiler.getTask(new StringWriter(), manager, ignored -> {}, options, null, files.keySet());
    trees = Trees.instance(task);
    Iterable<? extends CompilationUnitTree> units = task.parse();
    task.analyze();
    for (CompilationUnitTree unit : units) new References(unit, files.get(unit.getSourceFile())).scan(unit, null);
    OUT.println("done");
    OUT.flush();
  }

  @Override public Void visitIdentifier(IdentifierTree tree, Void none) {
    note(tree.getName(), tree, null);
    return null;
  }

  @Override public Void visitMemberSelect(MemberSelectTree tree, Void none) {
    note(tree.getIdentifier(), tree, null);
    return super.visitMemberSelect(tree, none);
  }

  @Override public Void visitMemberReference(MemberReferenceTree tree, Void none) {
    boolean creates = tree.getMode() == MemberReferenceTree.ReferenceMode.NEW;
    note(creates ? simpleName(tree.getQualifierExpression()) : tree.getName(), tree, creates ? "call" : null);
    return super.visitMemberReference(tree, none);
  }

  @Override public Void visitNewClass(NewClassTree tree, Void none) {
    note(simpleName(tree.getIdentifier()), tree, "call");
    return super.visitNewClass(tree, none);
  }

  @Override public Void visitMethod(MethodTree tree, Void none) {
    note(tree.getName(), tree, "declaration");
    return super.visitMethod(tree, none);
  }

  /** Fields: file, name, first line, the line of the name, role, kind of element, owners, parameter types. */
  void note(CharSequence name, Tree tree, String role) {
    SourcePositions positions = trees.getSourcePositions();
    long start = positions.getStartPosition(unit, tree), end = positions.getEndPosition(unit, tree);
    if (!names.contains(name.toString()) || end < 0) return;
    Tree parent = getCurrentPath().getParentPath().getLeaf();
    if (role == null) role = parent instanceof MethodInvocationTree && ((MethodInvocationTree) parent).getMethodSelect() == tree ? "call" : "reference";
    long named = tree instanceof NewClassTree ? start : end - 1;
    if (tree instanceof MethodTree) named = start = Math.max(start, positions.getEndPosition(unit, ((MethodTree) tree).getReturnType()));
    if (tree instanceof MemberSelectTree) start = positions.getEndPosition(unit, ((MemberSelectTree) tree).getExpression()) - 1;
    if (tree instanceof NewClassTree) named = positions.getEndPosition(unit, ((NewClassTree) tree).getIdentifier()) - 1;

    Element element = trees.getElement(getCurrentPath());
    boolean resolved = element != null && element.asType() != null && element.asType().getKind() != TypeKind.ERROR;
    if (resolved && tree instanceof NewClassTree && ((NewClassTree) tree).getClassBody() != null) element = superConstructor(element);
    if (!resolved || element == null) {
      print(name, start, named, role, "UNRESOLVED", "", "");
      return;
    }
    StringJoiner parameters = new StringJoiner(",");
    if (element instanceof ExecutableElement) {
      for (VariableElement parameter : ((ExecutableElement) element).getParameters()) parameters.add(parameter.asType().toString().replaceAll("<.*>|@\\S+\\s*", ""));
    }
    Set<String> owners = new LinkedHashSet<>();
    Element owner = element instanceof QualifiedNameable ? element : element.getEnclosingElement();
    if (!role.equals("declaration")) owners.add(owner instanceof QualifiedNameable ? ((QualifiedNameable) owner).getQualifiedName().toString() : "");
    else addOverridden((ExecutableElement) element, (TypeElement) owner, owner.asType(), owners);
    print(name, start, named, role, element.getKind().name(), String.join(",", owners), parameters.toString());
  }

  /** An unknown supertype is noted as "?". */
  static void addOverridden(ExecutableElement method, TypeElement owner, TypeMirror type, Set<String> into) {
    TypeElement current = (TypeElement) task.getTypes().asElement(type);
    List<TypeMirror> supertypes = new ArrayList<>(current.getInterfaces());
    supertypes.add(current.getSuperclass());
    for (TypeMirror supertype : supertypes) {
      if (supertype.getKind() == TypeKind.ERROR) into.add("?");
      if (supertype.getKind() != TypeKind.DECLARED) continue;
      TypeElement above = (TypeElement) task.getTypes().asElement(supertype);
      for (Element member : above.getEnclosedElements()) {
        if (member instanceof ExecutableElement && task.getElements().overrides(method, (ExecutableElement) member, owner)) into.add(above.getQualifiedName().toString());
      }
      addOverridden(method, owner, supertype, into);
    }
  }

  /** An anonymous class passes its arguments on to the constructor of its superclass that takes the same. */
  static Element superConstructor(Element constructor) {
    Element above = task.getTypes().asElement(((TypeElement) constructor.getEnclosingElement()).getSuperclass());
    for (Element member : above == null ? Collections.<Element>emptyList() : above.getEnclosedElements()) {
      if (member.getKind() == ElementKind.CONSTRUCTOR && erased(member).equals(erased(constructor))) return member;
    }
    return null;
  }

  static String erased(Element method) {
    return ((ExecutableType) task.getTypes().erasure(method.asType())).getParameterTypes().toString();
  }

  static String simpleName(Tree type) {
    return type.toString().replaceAll("(?s)<.*", "").replaceAll("(?s).*[.\\s]", "");
  }

  void print(CharSequence name, long start, long named, String... rest) {
    LineMap lines = unit.getLineMap();
    OUT.println(file + "\t" + name + "\t" + lines.getLineNumber(Math.max(start, 0)) + "\t" + lines.getLineNumber(named) + "\t" + String.join("\t", rest));
  }
}
