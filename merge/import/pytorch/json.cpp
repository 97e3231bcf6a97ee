/* simdjson has no C interface. Its "on demand" reader is used because it leaves numbers alone: a
 * double cannot hold a trace's stamps. It would pass over an unwanted value by counting brackets,
 * which a stray quote misleads, so every value is walked. */
#include "merge/import/pytorch/json.h"

#include <new>
#include <simdjson.h>

namespace json = simdjson::ondemand;

static_assert(GW_JSON_PADDING >= simdjson::SIMDJSON_PADDING, "the parser reads ahead");

struct gw_json_parser {
    json::parser parser;
};

namespace
{

/* Each function returns false after a fault, or once the handler has said to stop. With `report`
 * false it only checks. */
struct walk {
    gw_json_handler *handler;
    void *context;
    const char *item = nullptr; /* of the outermost array: the latest that was begun */
    bool item_whole = true;
    bool stopped = false;

    bool tell(bool &report, gw_json_token token, const char *text = nullptr, size_t length = 0)
    {
        if (!report)
            return true;
        gw_json_answer answer = handler(context, token, text, length);
        report = answer == GW_JSON_GO_ON;
        stopped = answer == GW_JSON_STOP;
        return !stopped;
    }

    static std::string_view trimmed(std::string_view token)
    {
        size_t length = token.size();
        while (length > 0 && static_cast<unsigned char>(token[length - 1]) <= ' ')
            length--;
        return token.substr(0, length);
    }

    /* A string is always taken from the parser, which would skip on from one that a colon follows.
     * One whose backslashes are no escapes, as in a Windows path, stands for itself. */
    simdjson_inline bool string(json::value &value, bool &report, std::string_view token)
    {
        if (!report)
            return !value.get_raw_json_string().error();
        std::string_view content = token.substr(1, trimmed(token).size() - 2), unescaped;
        if (!memchr(content.data(), '\\', content.size()))
            static_cast<void>(value.get_raw_json_string().error());
        else if (!value.get_string().get(unescaped))
            content = unescaped;
        return tell(report, GW_JSON_VALUE, content.data(), content.size());
    }

    simdjson_inline bool any(json::value &value, bool &report, int depth)
    {
        std::string_view token = value.raw_json_token();
        switch (*token.data()) {
        case '{':
        case '[':
            return container(value, *token.data(), report, depth + 1);
        case '}':
        case ']':
        case ',':
        case ':':
        case '\0':
            return false;
        case '"':
            return string(value, report, token);
        default:
            return !report || (token = trimmed(token)) == "null" ||
                   tell(report, GW_JSON_VALUE, token.data(), token.size());
        }
    }

    bool members(json::object &object, bool report, int depth)
    {
        if (!tell(report, GW_JSON_OBJECT))
            return false;
        for (auto member : object) {
            json::field field;
            if (std::move(member).get(field))
                return false;
            if (report) {
                const char *key = field.key().raw(), *end = key;
                while (*end != '"')
                    end++;
                if (!tell(report, GW_JSON_KEY, key, static_cast<size_t>(end - key)))
                    return false;
            }
            if (!any(field.value(), report, depth))
                return false;
        }
        return tell(report, GW_JSON_END);
    }

    bool items(json::array &array, bool report, int depth)
    {
        if (!tell(report, GW_JSON_ARRAY))
            return false;
        for (auto element : array) {
            json::value value;
            if (std::move(element).get(value))
                return false;
            if (depth == 1) {
                item = value.raw_json_token().data();
                item_whole = false;
            }
            if (!any(value, report, depth))
                return false;
            item_whole |= depth == 1;
        }
        return tell(report, GW_JSON_END);
    }

    template <typename source> bool container(source &value, char opener, bool report, int depth)
    {
        json::object object;
        json::array array;
        if (depth > GW_JSON_MAX_DEPTH)
            return false;
        return opener == '{' ? !value.get_object().get(object) && members(object, report, depth)
                             : !value.get_array().get(array) && items(array, report, depth);
    }
};

} // namespace

gw_json_parser *gw_json_parser_new(void)
{
    return new (std::nothrow) gw_json_parser;
}

void gw_json_parser_free(gw_json_parser *parser)
{
    delete parser;
}

gw_json_outcome gw_json_parse(gw_json_parser *parser, const char *text, size_t length,
                              gw_json_handler *handler, void *context)
{
    json::document document;
    if (parser->parser.iterate(text, length, length + GW_JSON_PADDING).get(document))
        return {GW_JSON_INVALID, 0, false};
    walk walker;
    walker.handler = handler;
    walker.context = context;
    bool whole = walker.container(document, *text, true, 1);

    const char *next;
    if (document.current_location().get(next))
        next = text + length;
    if (whole || walker.stopped)
        return {whole ? GW_JSON_WHOLE : GW_JSON_STOPPED, static_cast<size_t>(next - text), false};
    if (!walker.item || !walker.item_whole)
        return {GW_JSON_INVALID, walker.item ? static_cast<size_t>(walker.item - text) : 0,
                next >= text + length - 1};
    /* The fault follows a whole item, and the parser has stepped over it. */
    const char *fault = next - 1;
    while (fault > walker.item && *fault != '}')
        fault--;
    return {GW_JSON_INVALID, static_cast<size_t>(fault + 1 - text), false};
}
