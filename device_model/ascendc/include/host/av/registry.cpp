// Keeps what an operator project registers, and writes it out as JSON for host_build.py.
#include <cmath>
#include <cstdio>

#include "av/op_def.h"
#include "av/registry.h"
#include "av/tiling_data.h"

namespace av {
namespace {

struct Operator {
    ops::OpDef* (*make)(const char*);
    const char* file;
    int line;
    ops::OpDef* definition;
};

struct Registry {
    std::map<std::string, Operator> operators;
    std::map<std::string, Implementation> implementations;
    std::list<Facts> fields;
    Facts tilingClasses;
    size_t largestTiling = 0;
};

// Users' static initialisers register things, in no order that we control.
Registry& TheRegistry() {
    static Registry registry;
    return registry;
}

template <class Item>
Item& Named(std::list<Item>& items, const char* name) {
    for (Item& item : items) {
        if (item.values["name"] == Json(name)) return item;
    }
    items.emplace_back().Set("name", Json(name));
    return items.back();
}

template <class Item>
std::string Array(const std::list<Item>& items) {
    std::string text;
    for (const Item& item : items) text += (text.empty() ? "" : ",") + item.Object();
    return "[" + text + "]";
}

Facts Ports(const ops::OpPorts& ports) {
    return {{{"inputs", Array(ports.avInputs)}, {"outputs", Array(ports.avOutputs)}}};
}

Facts Describe(const char* type, const Operator& entry) {
    std::list<Facts> configs;
    for (const auto& [soc, config] : entry.definition->avCore.avConfigs) {
        configs.push_back(Ports(config));
        configs.back().Set("soc", Json(soc.c_str()));
        configs.back().Set("settings", config.avSettings.Object());
    }
    const Implementation& implementation = ImplementationOf(type);
    Facts facts = Ports(*entry.definition);
    facts.Set("attributes", Array(entry.definition->avAttributes));
    facts.Set("configs", Array(configs));
    facts.Set("tiles", Json(implementation.tiling != nullptr));
    facts.Set("infers", Json(implementation.inferShape || implementation.inferDataType));
    facts.Set("read_on_host", Json(implementation.readOnHost));
    facts.Set("file", Json(entry.file));
    facts.Set("line", Json(entry.line));
    return facts;
}

}  // namespace

std::string Json(const char* text) {
    std::string quoted = "\"";
    for (; text && *text; ++text) {
        char escape[8];
        snprintf(escape, sizeof(escape), "\\u%04x", *text);
        bool plain = static_cast<unsigned char>(*text) >= ' ' && *text != '"' && *text != '\\';
        quoted += plain ? std::string(1, *text) : escape;
    }
    return quoted + '"';
}

std::string Json(double number) {
    if (!std::isfinite(number)) return std::isnan(number) ? "NaN" : number < 0 ? "-Infinity" : "Infinity";
    char text[32];
    snprintf(text, sizeof(text), "%.17e", number);
    return text;
}

std::string Json(int64_t number) { return std::to_string(number); }

void Facts::Set(const char* key, const std::string& json) { values[key] = json; }

std::string Facts::Object() const {
    std::string text;
    for (const auto& [key, json] : values) text += (text.empty() ? "" : ",") + Json(key.c_str()) + ":" + json;
    return "{" + text + "}";
}

Implementation& ImplementationOf(const char* type) { return TheRegistry().implementations[type]; }

bool AddOperator(const char* type, ops::OpDef* (*make)(const char*), const char* file, int line) {
    TheRegistry().operators[type] = {make, file, line, nullptr};
    return true;
}

bool AddField(const char* owner, const char* type, const char* name, size_t count, const char* file) {
    TheRegistry().fields.push_back({{{"owner", Json(owner)}, {"type", Json(type)}, {"name", Json(name)},
                                     {"count", Json(static_cast<int64_t>(count))}, {"file", Json(file)}}});
    return true;
}

bool AddTilingClass(const char* user, const char* name, size_t size) {
    TheRegistry().tilingClasses.Set(user, Json(name));
    TheRegistry().largestTiling = std::max(TheRegistry().largestTiling, size);
    return true;
}

size_t LargestTiling() { return TheRegistry().largestTiling; }

void DefineOperators() {
    for (auto& [type, entry] : TheRegistry().operators) {
        if (!entry.definition) entry.definition = entry.make(type.c_str());
    }
}

}  // namespace av

ops::OpParamDef& ops::OpPorts::Input(const char* name) { return av::Named(avInputs, name); }
ops::OpParamDef& ops::OpPorts::Output(const char* name) { return av::Named(avOutputs, name); }
ops::OpAttrDef& ops::OpDef::Attr(const char* name) { return av::Named(avAttributes, name); }

ops::OpAICoreDef& ops::OpAICoreDef::AddConfig(const char* soc, const OpAICoreConfig& config) {
    avConfigs.emplace_back(soc, config);
    return *this;
}

AV_HOST_ENTRY int av_describe(const char* path) {
    using namespace av;
    DefineOperators();
    Facts operators, all;
    for (const auto& [type, entry] : TheRegistry().operators) {
        operators.Set(type.c_str(), Describe(type.c_str(), entry).Object());
    }
    all.Set("operators", operators.Object());
    all.Set("fields", Array(TheRegistry().fields));
    all.Set("tiling_classes", TheRegistry().tilingClasses.Object());
    all.Set("largest_tiling", Json(static_cast<int64_t>(LargestTiling())));
    FILE* file = fopen(path, "w");
    return !file || fputs(all.Object().c_str(), file) < 0 || fclose(file);
}
