#include "listing_step.h"

namespace samovar {
namespace {

struct GetSubFoldersSettings {
  ListingOptions listing;

  void declare(Options& options) {
    listing.declare(options, "foldername_dynamic", "foldername_field");
    listing.search_as(FileSpec::Kinds::Folders);
    for (FileSpec& spec : listing.files.listed) spec.subfolders = true;
  }
};

class GetSubFolders final : public ListingStep<GetSubFoldersSettings> {
 public:
  static constexpr StepTraits traits{.title = "Get subfolder names",
                                     .summary = "Gives a row for each folder at any depth below the named ones."};
  using ListingStep::ListingStep;

  void run(Streams& streams) override {
    files().list().require_all();
    ListingStep::run(streams);
  }

 private:
  std::vector<ValueMeta> own_fields() const override {
    return {{"folderName", Type::String, 500},
            {"short_folderName", Type::String, 500},
            {"path", Type::String, 500},
            {"ishidden", Type::Boolean},
            {"isreadable", Type::Boolean},
            {"iswriteable", Type::Boolean},
            {"lastmodifiedtime", Type::Date},
            {"uri"},
            {"rooturi"},
            counter_field("childrens", conventions())};
  }

  FileSpec search_for(const Row& /*row*/, std::string name) const override {
    return {.name = {std::move(name)}, .subfolders = true, .kinds = FileSpec::Kinds::Folders};
  }

  Row describe(const FileInfo& folder) override {
    if (!folder.is_folder() || !folder.readable) return {};
    const std::string& path = path_as_text(folder.path);
    const auto children = static_cast<std::int64_t>(context().files().list(folder.path, false).size());
    return {path,
            short_name(path),
            parent_folder(path),
            folder.is_hidden(),
            folder.readable,
            folder.writable,
            Value::of_date(folder.modified),
            file_address(path),
            root_address(path),
            children};
  }
};

}

SAMOVAR_STEP("GetSubFolders", GetSubFolders);

}
