#pragma once

#include <functional>

#include "samovar/sdk/context.h"
#include "samovar/sdk/mail.h"

/// What the Mail step and the Mail entry have in common.
namespace samovar {

struct EmbeddedImage {
  VarText file;
  VarText content_id;

  void declare(Options& options);
};

struct MailSettings {
  /// Gives an option's value. In the entry that is its text; in the step, the text names a field.
  using Reader = std::function<std::string(const VarText& option)>;

  VarText host, port, user, password;
  VarText from, from_name, to, cc, bcc, reply_to;
  VarText subject, comment, contact_person, contact_phone;
  bool logs_in = false;
  bool is_secure = false;
  std::string security;
  bool adds_date = false;
  bool has_only_comment = false;
  bool is_html = false;
  bool has_priority = false;
  std::string priority;
  std::string importance;
  std::string sensitivity;
  bool zips = false;
  VarText zip_name;
  std::vector<EmbeddedImage> images;

  /// `giver` starts the description of an option that a Reader reads, as in "The field with".
  void declare(Options& options, std::string_view giver);
  /// Those of the options that a Reader will be asked for.
  std::vector<const VarText*> read_options() const;

  MailServer server(const Reader& read, const Context& context) const;
  /// Its body is the comment.
  MailMessage message(const Reader& read) const;
  /// Parts of the body, which are empty unless they are wanted.
  std::string date_text(const Context& context) const;
  std::string contact_text(const Reader& read) const;
  /// Adds text that Samovar has written, so that it stays text in an HTML message.
  static void add_text(MailMessage& message, const std::string& text);
  /// Those that the body refers to, or all of them.
  void attach_images(MailMessage& message, bool only_shown, Context& context) const;
};

/// Attaches files, in one archive if `zip_name` is not empty.
void attach_files(MailMessage& message, const std::vector<FileInfo>& files, const std::string& zip_name,
                  Context& context);

}
