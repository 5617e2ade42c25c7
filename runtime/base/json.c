/* Text in JSON. */
#include "base/json.h"

/* The length of the valid multi-byte UTF-8 sequence at `text`, or 0. */
static int sequence_length(const unsigned char *text)
{
    static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    int length = __builtin_clz(~((unsigned)*text << 24));
    if (length < 2 || length > 4)
        return 0;
    unsigned code = *text & (0xffU >> (length + 1));
    for (int k = 1; k < length; k++) {
        if ((text[k] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[k] & 0x3f);
    }
    return code >= least[length] && code <= 0x10ffff && (code >> 11) != 0x1b ? length : 0;
}

void ofl_write_json_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at == '"' || *at == '\\')
            fprintf(out, "\\u%04x", *at);
        else if (*at < 0x80)
            fputc(*at, out);
        else if (sequence_length(at))
            at += fwrite(at, sequence_length(at), 1, out) * (sequence_length(at) - 1);
        else
            fputs("\\ufffd", out);
    }
    fputc('"', out);
}
