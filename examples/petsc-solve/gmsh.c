/// @file
/// Reads the sections of Gmsh's formats 2, 4.0 and 4.1, and writes those that PETSc needs.
#include "examples/petsc-solve/gmsh.h"

#include <errno.h>
#include <sys/stat.h>

enum { FORMAT_2 = 20, FORMAT_40 = 40, FORMAT_41 = 41 };
enum { MAX_ORDER = 10, MAX_NODES = 1000 };  // Gmsh's hexahedra end at order 9
enum { MAX_GROUPS = 16 };                   // the tags that PETSc keeps for an element
enum { COUNT_WIDTH = 10 };                  // the digits of a count that is filled in later

// The physical groups of an entity or an element.
typedef struct {
  int count, tags[MAX_GROUPS];
} Groups;

typedef struct {
  int    dim, tag;
  Groups groups;
} Entity;

// A node's tag in the file, and its number in the output.
typedef struct {
  int tag, number;
} Node;

typedef struct {
  int    type, num_nodes, nodes[MAX_NODES];
  Groups groups;
} GmshElement;

typedef struct {
  Scanner     in;
  FILE       *out;
  GroupNames *names;
  int         format;
  bool        is_binary;
  bool        has_elements, has_groups;
  bool        uses_entities;  // as groups
  int         num_entities, num_nodes, num_elements;
  Entity     *entities;
  Node       *nodes;
} Rewriter;

// Makes room for an item after the first `count`. The capacity is the next power of two.
static bool list_grow(Scanner *in, void *list, int count, size_t item_size) {
  void **items = list;

  if (count & (count - 1)) return true;
  void *larger = realloc(*items, 2 * ((size_t)count + 1) * item_size);

  if (larger)
    *items = larger;
  else
    scanner_fail(in, "does not fit in memory");
  return larger != NULL;
}

// Gives 0 for a type that PETSc does not read.
static int type_count_nodes(int type) {
  enum { LINE, TRIANGLE, QUADRILATERAL, TETRAHEDRON, HEXAHEDRON, PRISM, PYRAMID, NUM_SHAPES };
  static const int by_order[NUM_SHAPES][MAX_ORDER] = {
      {1, 8, 26, 27, 28, 62, 63, 64, 65, 66},     {2, 9, 21, 23, 25, 42, 43, 44, 45, 46}, {3, 10, 36, 37, 38, 47, 48, 49, 50, 51},
      {4, 11, 29, 30, 31, 71, 72, 73, 74, 75},    {5, 12, 92, 93, 94, 95, 96, 97, 98},    {6, 13, 90, 91, 106, 107, 108, 109, 110},
      {7, 14, 118, 119, 120, 121, 122, 123, 124},
  };
  // The point, and the serendipity cells of order 2.
  static const int others[][2] = {{15, 1}, {16, 8}, {17, 20}, {18, 15}, {19, 13}};

  for (int order = 1; order <= MAX_ORDER && type > 0; order++) {
    const int n = order + 1, triangle = n * (n + 1) / 2;
    const int counts[NUM_SHAPES] = {n, triangle, n * n, triangle * (n + 2) / 3, n * n * n, triangle * n, triangle * (2 * n + 1) / 3};

    for (int shape = 0; shape < NUM_SHAPES; shape++)
      if (by_order[shape][order - 1] == type) return counts[shape];
  }
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(others); i++)
    if (others[i][0] == type) return others[i][1];
  return 0;
}

// A minus sign only turns the elements round, and 0 is no group.
static void groups_add(Scanner *in, Groups *groups, int tag) {
  for (int i = 0; i < groups->count; i++)
    if (groups->tags[i] == abs(tag)) return;
  if (tag == 0) return;
  if (groups->count < MAX_GROUPS)
    groups->tags[groups->count++] = abs(tag);
  else
    scanner_fail(in, "has an element in more than %d physical groups, which is the most that PETSc keeps", MAX_GROUPS);
}

static void reals_skip(Scanner *in, int count) {
  for (int i = 0; i < count && scanner_is_sound(in); i++) scanner_real(in);
}

// Tags of nodes and elements became counts in format 4.1.
static int tag_read(Rewriter *rewriter) { return rewriter->format == FORMAT_41 ? scanner_size(&rewriter->in) : scanner_int(&rewriter->in); }

// Starts the numbers of a section. Format 2 has a count before them, as text, which is returned.
static int body_start(Rewriter *rewriter) {
  const int count = rewriter->format == FORMAT_2 ? scanner_size(&rewriter->in) : 0;
  char      rest[WORD_SIZE];

  if (rewriter->is_binary) scanner_line(&rewriter->in, rest, sizeof rest);
  rewriter->in.is_binary = rewriter->is_binary;
  return count;
}

// Text shows where a section ends, so that a wrong count can be named. Binary data has only its count.
static bool body_has_more(Rewriter *rewriter, int done, int promised) {
  if (!scanner_is_sound(&rewriter->in)) return false;
  return rewriter->is_binary ? done < promised : !scanner_is_at(&rewriter->in, "$");
}

static void body_end(Rewriter *rewriter, const char *items, int found, int promised) {
  Scanner *in = &rewriter->in;

  if (found != promised) scanner_fail(in, "has a wrong count: %s promises %d %s, but holds %d", in->section, promised, items, found);
  scanner_end_section(in);
}

// Writes a heading, and gives the place of its count for `section_finish`.
static long section_start(FILE *out, const char *name) {
  fprintf(out, "$%s\n%0*d\n", name, COUNT_WIDTH, 0);
  return ftell(out) - COUNT_WIDTH - 1;
}

static void section_finish(FILE *out, const char *name, long place, int count) {
  fprintf(out, "\n$End%s\n", name);
  const long end = ftell(out);

  fseek(out, place, SEEK_SET);
  fprintf(out, "%0*d", COUNT_WIDTH, count);
  fseek(out, end, SEEK_SET);
}

// Gives 0 for a version that is not read.
static int format_of(double version) {
  if (version >= 2 && version < 3) return FORMAT_2;
  if (version == 4) return FORMAT_40;
  return version == 4.1 ? FORMAT_41 : 0;
}

static void format_read(Rewriter *rewriter) {
  Scanner     *in      = &rewriter->in;
  const double version = scanner_real(in);
  char         rest[WORD_SIZE];

  rewriter->is_binary = scanner_int(in) != 0;
  in->size_bytes      = scanner_int(in);
  rewriter->format    = format_of(version);
  if (!rewriter->format) scanner_fail(in, "is in Gmsh's format %g: save it in format 2.2 or 4.1", version);
  if (rewriter->is_binary) {
    if (in->size_bytes != 4 && in->size_bytes != 8) scanner_fail_here(in, "the data size is %d, and must be 4 or 8", in->size_bytes);
    if (*in->at == '\r') scanner_fail(in, "is binary, and a change to CRLF line ends has altered its data: copy it again as a binary file");
    scanner_line(in, rest, sizeof rest);
    // The number 1 follows, which shows the byte order when it is read in this machine's.
    in->is_binary  = true;
    in->is_swapped = false;
    in->is_swapped = scanner_int(in) != 1;
  }
  scanner_end_section(in);
}

static void names_read(Rewriter *rewriter) {
  GroupNames *names = rewriter->names;
  Scanner    *in    = &rewriter->in;
  char        line[2 * MAX_NAME];
  GroupName   entry;

  while (in->at < in->end && !scanner_is_at(in, "$")) {
    scanner_line(in, line, sizeof line);
    if (sscanf(line, "%d %d \"%255[^\"]", &entry.dim, &entry.tag, entry.name) != 3) continue;
    if (list_grow(in, &names->items, names->count, sizeof entry)) names->items[names->count++] = entry;
  }
  scanner_end_section(in);
}

static int entity_compare(const void *a, const void *b) {
  const Entity *first = a, *second = b;

  return first->dim != second->dim ? first->dim - second->dim : (first->tag > second->tag) - (first->tag < second->tag);
}

static void entity_read(Rewriter *rewriter, int dim) {
  Scanner *in     = &rewriter->in;
  Entity   entity = {.dim = dim, .tag = scanner_int(in)};

  // A position or a bounding box, the groups, and the entities that bound it.
  reals_skip(in, dim == 0 && rewriter->format == FORMAT_41 ? 3 : 6);
  for (int left = scanner_size(in); left > 0 && scanner_is_sound(in); left--) groups_add(in, &entity.groups, scanner_int(in));
  for (int left = dim > 0 ? scanner_size(in) : 0; left > 0 && scanner_is_sound(in); left--) scanner_int(in);
  if (list_grow(in, &rewriter->entities, rewriter->num_entities, sizeof entity)) rewriter->entities[rewriter->num_entities++] = entity;
}

static void entities_read(Rewriter *rewriter) {
  int counts[4];

  body_start(rewriter);
  for (int dim = 0; dim < 4; dim++) counts[dim] = scanner_size(&rewriter->in);
  for (int dim = 0; dim < 4; dim++)
    for (int i = 0; i < counts[dim] && scanner_is_sound(&rewriter->in); i++) entity_read(rewriter, dim);
  scanner_end_section(&rewriter->in);
  if (rewriter->entities) qsort(rewriter->entities, rewriter->num_entities, sizeof(Entity), entity_compare);
}

// In format 4, nodes and elements come in blocks, one for each entity.
typedef struct {
  Entity entity;
  int    kind;  // whether nodes are parametric, or the type of elements
  int    count;
} Block;

// Gives the number of blocks.
static int blocks_start(Rewriter *rewriter, int *num_items) {
  const int num_blocks = scanner_size(&rewriter->in);

  *num_items = scanner_size(&rewriter->in);
  for (int i = 0; i < 2 && rewriter->format == FORMAT_41; i++) scanner_size(&rewriter->in);  // the least and the greatest tag
  return num_blocks;
}

static Block block_read(Rewriter *rewriter) {
  const int first = scanner_int(&rewriter->in), second = scanner_int(&rewriter->in);
  Block     block = {.entity.dim = rewriter->format == FORMAT_41 ? first : second};

  block.entity.tag = rewriter->format == FORMAT_41 ? second : first;
  block.kind       = scanner_int(&rewriter->in);
  block.count      = scanner_size(&rewriter->in);
  return block;
}

static void node_read_tag(Rewriter *rewriter) {
  const Node node = {.tag = tag_read(rewriter), .number = rewriter->num_nodes + 1};

  if (list_grow(&rewriter->in, &rewriter->nodes, rewriter->num_nodes, sizeof node)) rewriter->nodes[rewriter->num_nodes++] = node;
}

static void node_copy_position(Rewriter *rewriter, int number) {
  double x[3];

  for (int c = 0; c < 3; c++) x[c] = scanner_real(&rewriter->in);
  fwrite(&number, sizeof number, 1, rewriter->out);
  fwrite(x, sizeof x, 1, rewriter->out);
}

static void nodes_copy_list(Rewriter *rewriter, int promised) {
  Scanner   *in            = &rewriter->in;
  const bool is_parametric = !strcmp(in->section, "$ParametricNodes");

  while (body_has_more(rewriter, rewriter->num_nodes, promised)) {
    node_read_tag(rewriter);
    node_copy_position(rewriter, rewriter->num_nodes);
    if (!is_parametric) continue;
    const int dim = scanner_int(in);

    scanner_int(in);  // the entity
    reals_skip(in, dim < 3 ? dim : 0);
  }
}

static void nodes_copy_block(Rewriter *rewriter) {
  Scanner    *in     = &rewriter->in;
  const Block block  = block_read(rewriter);
  const int   before = rewriter->num_nodes;

  for (int i = 0; i < block.count && rewriter->format == FORMAT_41 && scanner_is_sound(in); i++) node_read_tag(rewriter);
  for (int i = 0; i < block.count && scanner_is_sound(in); i++) {
    if (rewriter->format == FORMAT_40) node_read_tag(rewriter);
    node_copy_position(rewriter, before + i + 1);
    reals_skip(in, block.kind ? block.entity.dim : 0);
  }
}

static int node_compare(const void *a, const void *b) {
  const Node *first = a, *second = b;

  return (first->tag > second->tag) - (first->tag < second->tag);
}

static void nodes_copy(Rewriter *rewriter) {
  const long place    = section_start(rewriter->out, "Nodes");
  int        promised = body_start(rewriter);

  if (rewriter->format == FORMAT_2) {
    nodes_copy_list(rewriter, promised);
  } else {
    const int num_blocks = blocks_start(rewriter, &promised);

    for (int block = 0; body_has_more(rewriter, block, num_blocks); block++) nodes_copy_block(rewriter);
  }
  body_end(rewriter, "nodes", rewriter->num_nodes, promised);
  section_finish(rewriter->out, "Nodes", place, rewriter->num_nodes);

  const Node *nodes = rewriter->nodes;

  if (nodes) qsort(rewriter->nodes, rewriter->num_nodes, sizeof(Node), node_compare);
  for (int i = 1; nodes && i < rewriter->num_nodes; i++)
    if (nodes[i].tag == nodes[i - 1].tag) scanner_fail(&rewriter->in, "has two nodes with the tag %d", nodes[i].tag);
}

// Reads a node's tag, and gives its number.
static int node_read_number(Rewriter *rewriter) {
  const Node  wanted = {.tag = tag_read(rewriter)};
  const Node *found  = NULL;

  // Tags nearly always count from 1.
  if (wanted.tag >= 1 && wanted.tag <= rewriter->num_nodes && rewriter->nodes[wanted.tag - 1].tag == wanted.tag)
    found = &rewriter->nodes[wanted.tag - 1];
  else if (rewriter->nodes)
    found = bsearch(&wanted, rewriter->nodes, rewriter->num_nodes, sizeof wanted, node_compare);
  if (!found) scanner_fail_here(&rewriter->in, "there is no node %d", wanted.tag);
  return found ? found->number : 0;
}

static void element_read_nodes(Rewriter *rewriter, int type, GmshElement *element) {
  element->type      = type;
  element->num_nodes = type_count_nodes(type);
  if (element->num_nodes == 0) {
    scanner_fail(&rewriter->in,
                 "has elements of Gmsh's type %d, which PETSc does not read. If they are serendipity cells above order 2, set "
                 "Mesh.SecondOrderIncomplete = 0",
                 type);
  }
  for (int i = 0; i < element->num_nodes; i++) element->nodes[i] = node_read_number(rewriter);
}

static void element_write(Rewriter *rewriter, const GmshElement *element) {
  const int heading[] = {element->type, 1, element->groups.count, ++rewriter->num_elements};

  fwrite(heading, sizeof heading, 1, rewriter->out);
  fwrite(element->groups.tags, sizeof(int), element->groups.count, rewriter->out);
  fwrite(element->nodes, sizeof(int), element->num_nodes, rewriter->out);
  rewriter->has_groups |= element->groups.count > 0;
}

static bool elements_coincide(const GmshElement *first, const GmshElement *second) {
  if (first->type != second->type) return false;
  for (int i = 0; i < first->num_nodes; i++) {
    int j = 0;

    while (j < second->num_nodes && second->nodes[j] != first->nodes[i]) j++;
    if (j == second->num_nodes) return false;
  }
  return true;
}

// In format 2 an element's tags are its physical group, its entity, and then its partitions.
static void element_read_tags(Rewriter *rewriter, int num_tags, Groups *groups) {
  const int wanted = rewriter->uses_entities ? 1 : 0;

  groups->count = 0;
  for (int i = 0; i < num_tags && scanner_is_sound(&rewriter->in); i++) {
    const int tag = scanner_int(&rewriter->in);

    if (i == wanted) groups_add(&rewriter->in, groups, tag);
  }
}

// Format 2 repeats an element for each of its groups, so one is held back until another follows. Gives the number that were listed.
static int elements_copy_list(Rewriter *rewriter, int promised) {
  Scanner     *in = &rewriter->in;
  GmshElement  pair[2];
  GmshElement *held  = NULL;
  int          count = 0, type = 0, num_tags = 0, left_in_run = 0;

  for (; body_has_more(rewriter, count, promised); count++, left_in_run--) {
    GmshElement *next = held == pair ? pair + 1 : pair;

    if (rewriter->is_binary && left_in_run == 0) {
      type        = scanner_int(in);
      left_in_run = scanner_int(in);
      num_tags    = scanner_int(in);
    }
    scanner_int(in);  // the element's own tag
    if (!rewriter->is_binary) {
      type     = scanner_int(in);
      num_tags = scanner_int(in);
    }
    element_read_tags(rewriter, num_tags, &next->groups);
    element_read_nodes(rewriter, type, next);
    if (held && elements_coincide(held, next)) {
      if (next->groups.count > 0) groups_add(in, &held->groups, next->groups.tags[0]);
      continue;
    }
    if (held) element_write(rewriter, held);
    held = next;
  }
  if (held) element_write(rewriter, held);
  return count;
}

static void elements_copy_block(Rewriter *rewriter) {
  const Block   block  = block_read(rewriter);
  const Entity *entity = NULL;
  GmshElement   element;

  if (rewriter->entities) entity = bsearch(&block.entity, rewriter->entities, rewriter->num_entities, sizeof *entity, entity_compare);
  if (rewriter->entities && !entity)
    scanner_fail_here(&rewriter->in, "there is no entity %d of dimension %d. Either that is wrong, or a count before it", block.entity.tag,
                      block.entity.dim);
  element.groups = entity ? entity->groups : (Groups){0};
  for (int i = 0; i < block.count && scanner_is_sound(&rewriter->in); i++) {
    tag_read(rewriter);
    element_read_nodes(rewriter, block.kind, &element);
    element_write(rewriter, &element);
  }
}

static void elements_copy_once(Rewriter *rewriter) {
  const long place    = section_start(rewriter->out, "Elements");
  int        promised = body_start(rewriter), found;

  rewriter->num_elements = 0;
  if (rewriter->format == FORMAT_2) {
    found = elements_copy_list(rewriter, promised);
  } else {
    const int num_blocks = blocks_start(rewriter, &promised);

    for (int block = 0; body_has_more(rewriter, block, num_blocks); block++) elements_copy_block(rewriter);
    found = rewriter->num_elements;
  }
  body_end(rewriter, "elements", found, promised);
  section_finish(rewriter->out, "Elements", place, rewriter->num_elements);
}

// Where a file of format 2 has no physical group at all, a tag can only mean an entity.
static void elements_copy(Rewriter *rewriter) {
  const Scanner start = rewriter->in;
  const long    place = ftell(rewriter->out);

  rewriter->has_elements = true;
  elements_copy_once(rewriter);
  if (rewriter->format != FORMAT_2 || rewriter->has_groups || rewriter->names->count > 0 || !scanner_is_sound(&rewriter->in)) return;
  rewriter->in            = start;
  rewriter->uses_entities = true;
  fseek(rewriter->out, place, SEEK_SET);
  elements_copy_once(rewriter);
}

// Skips the transformation of a periodic link, and gives its number of pairs of nodes.
static int link_count_pairs(Rewriter *rewriter) {
  enum { MATRIX_SIZE = 16 };
  Scanner *in = &rewriter->in;
  char     word[WORD_SIZE];

  if (!in->is_binary && scanner_is_at(in, "Affine")) {
    scanner_word(in, word);
    reals_skip(in, MATRIX_SIZE);
  }
  const int count = scanner_size(in);

  if (rewriter->format != FORMAT_41 && count >= 0) return count;
  reals_skip(in, count < 0 ? MATRIX_SIZE : count);
  return scanner_size(in);
}

// Format 2 has this section as text, in a binary file too.
static void links_copy(Rewriter *rewriter) {
  Scanner *in = &rewriter->in;

  if (rewriter->format != FORMAT_2) body_start(rewriter);
  const int num_links = tag_read(rewriter);

  fprintf(rewriter->out, "$Periodic\n%d\n", num_links);
  for (int link = 0; link < num_links && scanner_is_sound(in); link++) {
    for (int i = 0; i < 3; i++) fprintf(rewriter->out, "%d ", scanner_int(in));  // the dimension and the two entities
    const int num_pairs = link_count_pairs(rewriter);

    fprintf(rewriter->out, "\n%d\n", num_pairs);
    for (long i = 0; i < 2L * num_pairs && scanner_is_sound(in); i++)
      fprintf(rewriter->out, "%d%c", node_read_number(rewriter), " \n"[i % 2]);
  }
  fputs("$EndPeriodic\n", rewriter->out);
  scanner_end_section(in);
}

static bool section_is(const Scanner *in, const char *name) { return !strcmp(in->section, name); }

static void section_read(Rewriter *rewriter, bool is_periodic) {
  Scanner   *in       = &rewriter->in;
  const bool is_nodes = section_is(in, "$Nodes") || section_is(in, "$ParametricNodes");

  if (section_is(in, "$MeshFormat"))
    format_read(rewriter);
  else if (!rewriter->format && !section_is(in, "$Comments"))
    scanner_fail(in, "is not in Gmsh's format 2 or 4: it starts with %s, and not with $MeshFormat", in->section);
  else if ((is_nodes && rewriter->nodes) || (section_is(in, "$Elements") && rewriter->has_elements))
    scanner_fail(in, "has a second section %s: open it in Gmsh, and save it as one mesh", in->section);
  else if (section_is(in, "$PartitionedEntities"))
    scanner_fail(in, "is partitioned: save it without partitions, since PETSc makes its own");
  else if (section_is(in, "$PhysicalNames"))
    names_read(rewriter);
  else if (section_is(in, "$Entities") && rewriter->format != FORMAT_2)
    entities_read(rewriter);
  else if (is_nodes)
    nodes_copy(rewriter);
  else if (section_is(in, "$Elements"))
    elements_copy(rewriter);
  else if (section_is(in, "$Periodic") && is_periodic)
    links_copy(rewriter);
  else
    scanner_skip_section(in);
}

static void sections_read(Rewriter *rewriter, bool is_periodic) {
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  Scanner          *in                = &rewriter->in;
  char              word[WORD_SIZE];

  if (scanner_is_at(in, "\xff\xfe") || scanner_is_at(in, "\xfe\xff")) scanner_fail(in, "is in UTF-16 or UTF-32: save it as UTF-8");
  if (scanner_is_at(in, byte_order_mark)) in->at += strlen(byte_order_mark);
  // Like Gmsh, this passes over any text between the sections.
  for (scanner_word(in, word); *word; scanner_word(in, word)) {
    if (*word != '$') continue;
    memcpy(in->section, word, sizeof word);
    in->is_binary = false;
    section_read(rewriter, is_periodic);
  }
  if (!rewriter->format) scanner_fail(in, "is empty, or is not in Gmsh's format 2 or 4: it has no $MeshFormat");
  if (!rewriter->has_elements) scanner_fail(in, "is cut short: it ends in or after %s, with no $Elements", in->section);
}

// Gives the file's bytes and then a NUL, or NULL with `errno` set.
static char *file_load(const char *path, size_t *size) {
  FILE       *file  = fopen(path, "rb");
  char       *bytes = NULL;
  struct stat status;

  if (!file) return NULL;
  if (!fstat(fileno(file), &status)) bytes = calloc((size_t)status.st_size + 1, 1);
  if (bytes) *size = fread(bytes, 1, (size_t)status.st_size, file);
  fclose(file);
  return bytes;
}

void gmsh_rewrite(const char *path, bool is_periodic, FILE *out, GroupNames *names, char fault[FAULT_SIZE]) {
  const int one   = 1;
  size_t    size  = 0;
  char     *bytes = file_load(path, &size);

  if (!bytes) {
    snprintf(fault, FAULT_SIZE, "cannot be read: %s", strerror(errno));
    return;
  }
  Rewriter rewriter = {.in = {.start = bytes, .at = bytes, .end = bytes + size}, .out = out, .names = names};

  fputs("$MeshFormat\n2.2 1 8\n", out);
  fwrite(&one, sizeof one, 1, out);
  fputs("\n$EndMeshFormat\n", out);
  sections_read(&rewriter, is_periodic);
  if (fflush(out) || ferror(out)) scanner_fail(&rewriter.in, "cannot be copied to a temporary file: %s", strerror(errno));
  memcpy(fault, rewriter.in.fault, FAULT_SIZE);
  free(rewriter.entities);
  free(rewriter.nodes);
  free(bytes);
}
