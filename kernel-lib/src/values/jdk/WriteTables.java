import java.nio.file.*;
import java.text.*;
import java.time.Instant;
import java.time.zone.*;
import java.util.*;
import java.util.function.IntFunction;
import java.util.stream.*;

/** Writes the tables beside this file. In this folder, run `java WriteTables.java`, then Prettier. */
public class WriteTables {
  static final Set<String> NAMED_LANGUAGES = Set.of(
      "bg ca cs da de el en es et fi fr hr hu id it ja ko lt lv nb nl nn no pl pt rm ro ru sk sl sv tr uk vi zh"
          .split(" "));

  public static void main(String[] arguments) throws Exception {
    writeLocales();
    writeZones();
    writeCollation();
  }

  static void writeLocales() throws Exception {
    List<String> numbers = new ArrayList<>(), names = new ArrayList<>();
    Map<String, List<String>> languages = new TreeMap<>();
    Locale[] locales = Locale.getAvailableLocales();
    Arrays.sort(locales, Comparator.comparing(Locale::toString));
    for (Locale available : locales) {
      if (available.getLanguage().isEmpty() || !available.getScript().isEmpty()) continue;
      if (!available.getVariant().isEmpty()) continue;
      var symbols = DecimalFormatSymbols.getInstance(available);
      var calendar = Calendar.getInstance(available);
      var format = (DecimalFormat) NumberFormat.getInstance(available);
      if (symbols.getZeroDigit() != '0' || !calendar.getCalendarType().equals("gregory")) continue;
      if (format.getGroupingSize() != 3 || !format.getNegativeSuffix().isEmpty()) continue;
      String number = join("|", symbols.getDecimalSeparator(), symbols.getGroupingSeparator(),
          symbols.getMonetaryDecimalSeparator(), symbols.getMonetaryGroupingSeparator(), prefix("-0", symbols),
          prefix("%0", symbols), prefix("\u20300", symbols), symbols.getExponentSeparator(), symbols.getNaN(),
          symbols.getInfinity());
      int nameIndex = NAMED_LANGUAGES.contains(available.getLanguage()) ? indexIn(names, names(available)) : -1;
      String rules = ((RuleBasedCollator) Collator.getInstance(available)).getRules();
      String root = ((RuleBasedCollator) Collator.getInstance(Locale.ROOT)).getRules();
      languages.computeIfAbsent(available.getLanguage(), key -> new ArrayList<>()).add(join("|",
          available.getCountry(), indexIn(numbers, number), nameIndex, calendar.getFirstDayOfWeek(),
          calendar.getMinimalDaysInFirstWeek(), symbols.getCurrencySymbol(),
          symbols.getInternationalCurrencySymbol(), rules.equals(root) ? "r" : rules.equals(root + "@") ? "f" : ""));
    }
    write("locales.ts", table("NUMBER_SYMBOLS", numbers) + table("DATE_NAMES", names) + table("LANGUAGES",
        languages.entrySet().stream()
            .map(entry -> entry.getKey() + ";" + entry.getValue().stream().sorted().collect(Collectors.joining(";")))
            .toList()));
  }

  static String prefix(String mask, DecimalFormatSymbols symbols) {
    return new DecimalFormat(mask, symbols).getPositivePrefix();
  }

  static String names(Locale locale) {
    var symbols = DateFormatSymbols.getInstance(locale);
    return join(";", list(12, i -> symbols.getMonths()[i]), list(12, i -> symbols.getShortMonths()[i]),
        list(12, i -> month("LLLL", i, locale)), list(12, i -> month("LLL", i, locale)),
        list(7, i -> symbols.getWeekdays()[i + 1]), list(7, i -> symbols.getShortWeekdays()[i + 1]),
        list(2, i -> symbols.getAmPmStrings()[i]), list(2, i -> symbols.getEras()[i]));
  }

  static String month(String mask, int month, Locale locale) {
    return new SimpleDateFormat(mask, locale).format(new GregorianCalendar(2001, month, 15).getTime());
  }

  static void writeZones() throws Exception {
    // In the order in which Java tries the names.
    Map<String, List<String>> groups = new LinkedHashMap<>();
    for (String[] row : DateFormatSymbols.getInstance(Locale.US).getZoneStrings()) {
      if (row[0].startsWith("SystemV/")) continue;
      TimeZone zone = TimeZone.getTimeZone(row[0]);
      String key = join("|", row[1], row[2], row[3], row[4], zone.getRawOffset() / 60000, zone.getDSTSavings() / 60000);
      int since = steadySince(zone);
      groups.computeIfAbsent(key, unused -> new ArrayList<>()).add(row[0] + (since > 0 ? "@" + since : ""));
    }
    write("zones.ts", table("ZONES",
        groups.entrySet().stream().map(entry -> entry.getKey() + "|" + String.join(" ", entry.getValue())).toList()));
  }

  /** The first year from which the standard offset is today's, or 0 if it has been since 1900. */
  static int steadySince(TimeZone zone) {
    ZoneRules rules = zone.toZoneId().getRules();
    for (long day = 365 * 120; day > -25567; day--) {
      Instant instant = Instant.ofEpochSecond(day * 86400);
      if (rules.getStandardOffset(instant).getTotalSeconds() * 1000 != zone.getRawOffset()) {
        return instant.plusSeconds(86400).atOffset(java.time.ZoneOffset.UTC).getYear() + 1;
      }
    }
    return 0;
  }

  static void writeCollation() throws Exception {
    var collator = (RuleBasedCollator) Collator.getInstance(Locale.ROOT);
    Map<String, List<Integer>> mapped = new TreeMap<>();
    for (char unit = 0; unit < 0xffff; unit++) {
      List<Integer> elements = elements(collator, "" + unit);
      if (!Character.isSurrogate(unit) && elements.get(0) != 0x7fff0000) mapped.put("" + unit, elements);
    }
    List<String> singles = List.copyOf(mapped.keySet());
    for (String first : singles) {
      for (String second : singles) {
        List<Integer> pair = elements(collator, first + second);
        if (!pair.equals(Stream.concat(mapped.get(first).stream(), mapped.get(second).stream()).toList())) {
          mapped.put(first + second, pair);
        }
      }
    }
    List<String> entries = mapped.entrySet().stream().map(entry ->
        base36(entry.getKey().chars().boxed().toList()) + ":" + base36(entry.getValue())).toList();
    write("collation.ts", table("COLLATION_ELEMENTS", IntStream.range(0, (entries.size() + 7) / 8)
        .mapToObj(line -> String.join(" ", entries.subList(line * 8, Math.min(line * 8 + 8, entries.size())))).toList()));
  }

  static List<Integer> elements(RuleBasedCollator collator, String text) {
    var iterator = collator.getCollationElementIterator(text);
    return Stream.generate(iterator::next).takeWhile(element -> element != -1).toList();
  }

  static String base36(List<Integer> numbers) {
    return numbers.stream().map(number -> Integer.toUnsignedString(number, 36)).collect(Collectors.joining(","));
  }

  static int indexIn(List<String> list, String item) {
    if (!list.contains(item)) list.add(item);
    return list.indexOf(item);
  }

  static String list(int count, IntFunction<String> item) {
    return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining("|"));
  }

  static String join(String separator, Object... items) {
    return Arrays.stream(items).map(String::valueOf).collect(Collectors.joining(separator));
  }

  static String table(String name, List<String> rows) {
    return "\nexport const " + name + ": readonly string[] = [\n"
        + rows.stream().map(row -> "  \"" + escapeInvisible(row) + "\",\n").collect(Collectors.joining()) + "];\n";
  }

  static String escapeInvisible(String text) {
    return java.util.regex.Pattern.compile("[\\p{Z}\\p{C}&&[^ ]]").matcher(text)
        .replaceAll(match -> "\\\\u%04x".formatted((int) match.group().charAt(0)));
  }

  static void write(String file, String tables) throws Exception {
    Files.writeString(Path.of(file), "// Written by WriteTables.java from the answers of JDK "
        + Runtime.version().feature() + ". Locale and zone names: Unicode CLDR.\n" + tables);
  }
}
