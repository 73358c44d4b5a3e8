#include "Device/Slice.h"

namespace cudalint {

using namespace syntax;

Slice::Slice(Pieces &Project, Prelude &Builtin, size_t Limit)
    : Builtin(Builtin), Own{Project}, Library{Builtin.pieces()}, Limit(Limit) {
  for (Side *In : {&Own, &Library})
    for (const Declaration *Each : In->From.common())
      choose(*In, *Each);
  need({"__unknown"});
}

void Slice::choose(Side &In, const Declaration &Whole) {
  const Declaration *Owner = Pieces::ownerOf(Whole);
  if (Owner && !In.Chosen.contains(Owner))
    In.Waiting[Owner].push_back(&Whole);
  else
    In.Chosen.insert(&Whole);
}

static StringRef classNameOf(const Decl &Member) {
  return Member.owningClass() ? Member.owningClass()->Spelling : "";
}

/// Whether the project has its own type or variable in the place of the
/// prelude's.
static bool isReplaced(const Declaration &Builtin, const Tree &Project) {
  return llvm::any_of(Builtin.Declared, [&](const Decl *Each) {
    // Templates have thousands of members called `type`.
    return !as<Routine>(Each) && !Each->specialization() &&
           llvm::any_of(Project.declared(Each->Spelling),
                        [&](const Decl *Other) {
                          const auto *Record = as<Class>(Other);
                          return (!Record || Record->Members) &&
                                 !Other->specialization() &&
                                 classNameOf(*Other) == classNameOf(*Each) &&
                                 Other->Owner->path() == Each->Owner->path();
                        });
  });
}

void Slice::need(Piece::Need Wanted) {
  if (!Met.insert({Wanted.Word.data(), {Wanted.Within, Wanted.IsMember}})
           .second)
    return;
  for (Side *In : {&Own, &Library})
    for (auto [Each, Owner] : In->From.named(Wanted.Word))
      if ((!Wanted.IsMember || Pieces::ownerOf(*Each)) &&
          (In == &Own ? !Wanted.Within || !Owner || Owner == Wanted.Within
                      : !isReplaced(*Each, Own.From.Syntax)))
        choose(*In, *Each);
  StringRef Macro = Builtin.macro(Wanted.Word);
  if (Macro.empty() || Wanted.IsMember ||
      !Own.From.Syntax.declared(Wanted.Word).empty())
    return;
  Macros.push_back(Macro);
  forEachWord(Macro, [&](StringRef Word) {
    if (Word.size() > 1)
      need({Word});
  });
}

void Slice::complete() {
  while (Size <= Limit && (Own.Done < Own.Chosen.size() ||
                           Library.Done < Library.Chosen.size())) {
    Side &In = Own.Done < Own.Chosen.size() ? Own : Library;
    const Piece &Next = In.From.of(*In.Chosen[In.Done++]);
    if (&In == &Own)
      Size += Next.Whole->Tokens.size() -
              (Next.Record ? Next.Record->Body.size() : 0);
    for (Piece::Need Each : Next.Needs)
      need(Each);
    if (!Next.Record)
      continue;
    In.Chosen.insert_range(In.From.essentials(*Next.Record));
    In.Chosen.insert_range(In.Waiting.lookup(Next.Whole));
  }
}

void Slice::add(const Declaration &Whole) {
  for (const Declaration *Each = &Whole; Each && Own.Chosen.insert(Each);)
    Each = Pieces::ownerOf(*Each);
  complete();
}

void Slice::addWordsOf(StringRef Text) {
  forEachWord(Text, [&](StringRef Word) {
    // The word must outlive the text.
    const TokenList &Tokens = Own.From.Syntax.Tokens;
    const TokenList &Other = Library.From.Syntax.Tokens;
    for (const TokenList *In : {&Tokens, &Other})
      if (uint32_t Number = In->numberOf(Word); Number != NoIndex)
        need({In->words()[Number]});
  });
  complete();
}

class Slice::Writer {
public:
  Writer(const Side &In, const Tree &Project, SliceText &Out)
      : In(In), Tokens(In.From.Syntax.Tokens), Project(Project),
        IsProjects(&In.From.Syntax == &Project), Out(Out) {
    for (const Declaration *Each : In.Chosen)
      Starts.push_back(Each->Tokens.Begin);
    llvm::sort(Starts);
  }

  void writeMembers(const Node &Outer) {
    for (const Node *Each : Outer.Children) {
      if (const auto *Space = as<Namespace>(Each))
        writeNamespace(*Space);
      else if (const auto *Whole = as<Declaration>(Each);
               Whole && In.Chosen.contains(Whole))
        writePiece(In.From.of(*Whole));
    }
  }

private:
  void writeNamespace(const Namespace &Space) {
    if (Space.Aliased) {
      if (IsProjects || !isNamespaceOfProject(Space.Spelling))
        writeTokens(Space.Tokens, {});
      return;
    }
    if (Space.has(Extern))
      return writeMembers(Space);
    // An alias that does not parse has neither a target nor members.
    if (!Space.Members)
      return;
    // A project that does without the library may use its name.
    if (!IsProjects &&
        llvm::any_of(Project.declared(Space.Spelling), [&](const Decl *Own) {
          return !as<Namespace>(Own) &&
                 Own->Owner->path() == Space.Owner->path();
        }))
      return;
    // An empty one is written once, for the directives that name it.
    auto First = llvm::lower_bound(Starts, Space.Tokens.Begin);
    if ((First == Starts.end() || !Space.Tokens.contains(*First)) &&
        Space.Members->Of != &Space &&
        llvm::none_of(Space.Children, llvm::IsaPred<Namespace>))
      return;
    Out.Text += Space.has(Inline) ? "inline namespace " : "namespace ";
    Out.Text += Space.Spelling;
    Out.Text += " {\n";
    writeMembers(Space);
    Out.Text += "}\n";
  }

  bool isNamespaceOfProject(StringRef Word) const {
    return llvm::any_of(Project.Tokens.find(Word),
                        [&](uint32_t At) {
                          return Project.Tokens[At - 1].is("namespace") &&
                                 !Project.Tokens[At - 2].is("using");
                        }) ||
           !Project.declared(Word).empty();
  }

  void writePiece(const Piece &Each) {
    // As a template, it gives way to the project's function of its signature.
    if (const auto *Function = Each.Whole->Declared.empty()
                                   ? nullptr
                                   : as<Routine>(Each.Whole->Declared.back());
        Function && !IsProjects && !Function->Template &&
        !Function->owningClass() && !as<Class>(Each.Whole->Parent) &&
        llvm::any_of(Project.declared(Function->Spelling.starts_with("operator")
                                          ? "operator"
                                          : Function->Spelling),
                     [&](const Decl *Own) {
                       return as<Routine>(Own) &&
                              Own->Spelling == Function->Spelling;
                     }))
      Out.Text += "template <int = 0> ";
    Range Whole = Each.Whole->Tokens;
    if (Each.Record) {
      writeTokens({Whole.Begin, Each.Record->Body.Begin}, Each.Changes);
      writeMembers(*Each.Record);
      Whole.Begin = Each.Record->Body.End;
    }
    writeTokens(Whole, Each.Changes);
    Out.Text += Tokens[Whole.End - 1].isAny({";", "}"}) ? "\n" : ";\n";
  }

  void writeTokens(Range Part,
                   const std::map<uint32_t, Piece::Change> &Changes) {
    auto Next = Changes.lower_bound(Part.Begin);
    for (uint32_t At = Part.Begin; At < Part.End;) {
      uint32_t First = At;
      if (Next != Changes.end() && Next->first == At) {
        Out.Text += Next->second.Text;
        At = std::max(At + 1, Next->second.End);
        Next = Changes.lower_bound(At);
      } else {
        Out.Text += Tokens[At++].Text;
      }
      if (!Tokens[At - 1].JoinsNext)
        Out.Text += ' ';
      if (IsProjects)
        Out.Tokens.resize(Out.Text.size() - Out.ProjectStart, First);
    }
  }

  const Side &In;
  const TokenList &Tokens;
  const Tree &Project;
  bool IsProjects;
  SliceText &Out;
  /// The first tokens of the chosen declarations, ascending.
  std::vector<uint32_t> Starts;
};

SliceText Slice::write() const {
  SliceText Out;
  const Tree &Project = Own.From.Syntax;
  Writer(Library, Project, Out).writeMembers(Library.From.Syntax.root());
  for (StringRef Line : Macros)
    Out.Text += "\n" + Line.str() + "\n";
  Out.ProjectStart = Out.Text.size();
  Writer(Own, Project, Out).writeMembers(Project.root());
  return Out;
}

} // namespace cudalint
