#include "containers/ole.h"

#include <gsf/gsf.h>

#include <array>
#include <mutex>

#include "containers/workbook_file.h"
#include "samovar/sdk/strings.h"

namespace samovar::excel {
namespace {

constexpr int deepest_folder = 16;

template <class Object>
using Owned = std::unique_ptr<Object, decltype(&g_object_unref)>;

template <class Object>
Owned<Object> checked(Object* object) {
  if (object == nullptr) fail(ErrorKind::Io, "the workbook is damaged or cut short");
  return {object, g_object_unref};
}

/// libgsf must be started once, and would print what it also reports.
void start_library() {
  static std::once_flag once;
  std::call_once(once, [] {
    gsf_init();
    for (const char* domain : {"libgsf", "libgsf:msole"}) {
      g_log_set_handler(
          domain, G_LOG_LEVEL_MASK, [](const char*, GLogLevelFlags, const char*, void*) {}, nullptr);
    }
  });
}

Owned<GsfInfile> open_root(std::string_view file) {
  const auto input = checked(
      gsf_input_memory_new(reinterpret_cast<const guint8*>(file.data()), static_cast<gsf_off_t>(file.size()), FALSE));
  return checked(gsf_infile_msole_new(input.get(), nullptr));
}

std::string_view child_name(GsfInfile* folder, int index) {
  const char* name = gsf_infile_name_by_index(folder, index);
  return name != nullptr ? name : "";
}

Owned<GsfInput> find_child(GsfInfile* folder, std::string_view name) {
  for (int index = 0; index < gsf_infile_num_children(folder); ++index) {
    if (equals_ignoring_case(child_name(folder, index), name)) return checked(gsf_infile_child_by_index(folder, index));
  }
  return {nullptr, g_object_unref};
}

/// Closes on every path, as libgsf demands.
using Output = std::unique_ptr<GsfOutput, void (*)(GsfOutput*)>;
Output closing(GsfOutput* output) {
  return {checked(output).release(), [](GsfOutput* done) {
            if (gsf_output_is_closed(done) == FALSE) gsf_output_close(done);
            g_object_unref(done);
          }};
}

void copy_children(GsfInfile* from, GsfOutput* to, int depth) {
  if (depth > deepest_folder) fail(ErrorKind::Io, "the workbook nests folders more than {} deep", deepest_folder);
  for (int index = 0; index < gsf_infile_num_children(from); ++index) {
    const std::string name(child_name(from, index));
    if (depth == 0 && (equals_ignoring_case(name, "Workbook") || equals_ignoring_case(name, "Book"))) continue;
    const auto child = checked(gsf_infile_child_by_index(from, index));
    const bool is_folder = gsf_infile_num_children(GSF_INFILE(child.get())) >= 0;
    const Output copy = closing(gsf_outfile_new_child(GSF_OUTFILE(to), name.c_str(), is_folder ? TRUE : FALSE));
    if (is_folder) {
      copy_children(GSF_INFILE(child.get()), copy.get(), depth + 1);
    } else if (gsf_input_copy(child.get(), copy.get()) == FALSE) {
      fail(ErrorKind::Io, "the workbook's stream {} is damaged", quote(name));
    }
  }
  std::array<guint8, 16> class_id{};
  gsf_infile_msole_get_class_id(GSF_INFILE_MSOLE(from), class_id.data());
  gsf_outfile_msole_set_class_id(GSF_OUTFILE_MSOLE(to), class_id.data());
}

}

std::string read_workbook_stream(std::string_view file) {
  start_library();
  const auto root = open_root(file);
  if (find_child(root.get(), "EncryptedPackage")) {
    refuse_password();
  }
  auto stream = find_child(root.get(), "Workbook");
  if (!stream) stream = find_child(root.get(), "Book");
  if (!stream) fail(ErrorKind::Io, "the file is an Office document, but holds no workbook");
  const auto size = static_cast<std::size_t>(gsf_input_size(stream.get()));
  std::string bytes(std::min(size, file.size()), '\0');
  if (size > file.size() || gsf_input_read(stream.get(), size, reinterpret_cast<guint8*>(bytes.data())) == nullptr) {
    fail(ErrorKind::Io, "the workbook is damaged or cut short");
  }
  return bytes;
}

void write_compound_file(std::string_view workbook, std::string_view old_file, ByteSink& sink) {
  start_library();
  const Output memory = closing(gsf_output_memory_new());
  {
    const Output root = closing(GSF_OUTPUT(gsf_outfile_msole_new(memory.get())));
    if (gsf_output_write(closing(gsf_outfile_new_child(GSF_OUTFILE(root.get()), "Workbook", FALSE)).get(),
                         workbook.size(), reinterpret_cast<const guint8*>(workbook.data())) == FALSE) {
      fail(ErrorKind::Io, "the workbook is too large for the xls format");
    }
    if (!old_file.empty()) copy_children(open_root(old_file).get(), root.get(), 0);
  }
  sink.write({reinterpret_cast<const char*>(gsf_output_memory_get_bytes(GSF_OUTPUT_MEMORY(memory.get()))),
              static_cast<std::size_t>(gsf_output_size(memory.get()))});
}

}
