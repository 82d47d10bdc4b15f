#include "cli/session/document_output.h"

#include "cli/session/session.h"
#include "report/document/render.h"

constexpr int MIN_DOCUMENT_WIDTH = 40;

Document cli_create_document(const Cli *cli) {
    bool is_wrapped = cli->columns && cli->format != FORMAT_MARKDOWN;
    return (Document){.width = is_wrapped ? MAX_OF((int)cli->columns, MIN_DOCUMENT_WIDTH) : 0};
}

ExitCode cli_print_document(const Cli *cli, Document *document) {
    CLEANUP(buffer_free) Buffer out = {};
    if (cli->format == FORMAT_MARKDOWN)
        document_render_markdown(document, &out);
    else
        document_render_text(document, &out);
    ExitCode code = cli_write_output(buffer_view(&out));
    document_free(document);
    return code;
}
