#include "listing_step.h"

namespace samovar {
namespace {

struct GetFileNamesSettings {
  ListingOptions listing;
  FileSpec::Kinds kinds = FileSpec::Kinds::Files;
  std::string wildcard_field;
  std::string exclude_field;
  bool searches_subfolders = false;
  bool allows_no_file = false;
  bool adds_to_result = false;

  void declare(Options& options) {
    using Kinds = FileSpec::Kinds;
    listing.declare(options, "filefield", "filename_Field");
    options.choice("filter/filterfiletype", kinds,
                   {{"only_files", Kinds::Files}, {"only_folders", Kinds::Folders}, {"all_files", Kinds::Both}},
                   "What is listed from a folder.");
    listing.search_as(kinds);
    options.add("wildcard_Field", wildcard_field, "The field with a regular expression for the names wanted.");
    options.add("exclude_wildcard_Field", exclude_field, "The field with one for the names to leave out.");
    options.add("dynamic_include_subfolders", searches_subfolders,
                "Whether a folder from a field is searched in depth.");
    options.add("doNotFailIfNoFile", allows_no_file,
                "Whether required files may be missing if nothing is found at all.");
    options.add("isaddresult", adds_to_result, "Whether the files are added to the result.");
  }
};

class GetFileNames final : public ListingStep<GetFileNamesSettings> {
 public:
  static constexpr StepTraits traits{.title = "Get file names", .summary = "Gives a row for each file that it finds."};
  using ListingStep::ListingStep;

  void open() override {
    if (!settings().allows_no_file || !files().list().files.empty()) files().list().require_all();
  }

  std::optional<RowMeta> bind(Binding& binding) override {
    const auto optional_field = [&](const std::string& name) {
      const bool is_used = settings().listing.files.is_in_field && !name.empty();
      return is_used ? RowText(binding.input(), name, conventions()) : RowText();
    };
    wildcard_ = optional_field(settings().wildcard_field);
    exclude_ = optional_field(settings().exclude_field);
    return ListingStep::bind(binding);
  }

 private:
  std::vector<ValueMeta> own_fields() const override {
    return {{"filename", Type::String, 500},
            {"short_filename", Type::String, 500},
            {"path", Type::String, 500},
            {"type", Type::String, 500},
            {"exists", Type::Boolean},
            {"ishidden", Type::Boolean},
            {"isreadable", Type::Boolean},
            {"iswriteable", Type::Boolean},
            {"lastmodifiedtime", Type::Date},
            {"size", Type::Integer},
            {"extension"},
            {"uri"},
            {"rooturi"}};
  }

  FileSpec search_for(const Row& row, std::string name) const override {
    return {{std::move(name)}, {wildcard_(row)}, {exclude_(row)}, false, settings().searches_subfolders,
            settings().kinds};
  }

  Row describe(const FileInfo& file) override {
    if (settings().adds_to_result) add_result_file(context(), file.path, "File was read by a get file names step");
    const std::string& path = path_as_text(file.path);
    return {path,
            short_name(path),
            parent_folder(path),
            file.is_folder() ? "folder" : "file",
            true,
            file.is_hidden(),
            file.readable,
            file.writable,
            Value::of_date(file.modified),
            file.is_folder() ? Value() : file.size,
            file_extension(path),
            file_address(path),
            root_address(path)};
  }

  RowText wildcard_;
  RowText exclude_;
};

}

SAMOVAR_STEP("GetFileNames", GetFileNames);

}
