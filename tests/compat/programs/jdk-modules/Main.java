import java.beans.*;
import java.io.*;
import java.util.*;
import java.util.logging.*;
import java.util.random.*;
import javax.xml.parsers.*;
import javax.xml.stream.*;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import org.xml.sax.*;
import org.xml.sax.helpers.DefaultHandler;

/** The JDK's modules beyond java.base: XML, beans, SQL's types, naming, generators and configured logging. */
public class Main {
    interface Action { Object run() throws Throwable; }

    static void attempt(String label, Action action) {
        try {
            System.out.println(label + ": " + action.run());
        } catch (Throwable t) {
            System.out.println(label + ": " + t);
        }
    }

    public static class Bean {
        public int getSize() { return 3; }
        public void setSize(int size) {}
        public boolean isEmpty() { return false; }
    }

    static final String XML = "<?xml version='1.0' encoding='ISO-8859-1'?><!DOCTYPE a [<!ENTITY e 'entity'>]><a x='1'><b>one &e;</b><b>two</b></a>";

    static InputStream xml() { return new ByteArrayInputStream(XML.getBytes()); }

    public static void main(String[] args) {
        attempt("SAX", () -> {
            List<String> names = new ArrayList<>();
            SAXParserFactory.newInstance().newSAXParser().parse(xml(), new DefaultHandler() {
                @Override public void startElement(String uri, String local, String name, Attributes attributes) { names.add(name + attributes.getLength()); }
            });
            return names;
        });
        attempt("malformed", () -> {
            SAXParserFactory.newNSInstance().newSAXParser().parse(new InputSource(new StringReader("<a><b></a>")), new DefaultHandler());
            return null;
        });
        attempt("DOM", () -> {
            var document = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(xml());
            document.getDocumentElement().appendChild(document.createElement("c")).setTextContent("<é>");
            StringWriter text = new StringWriter();
            TransformerFactory.newInstance().newTransformer().transform(new DOMSource(document), new StreamResult(text));
            return text;
        });
        attempt("StAX", () -> {
            XMLStreamReader reader = XMLInputFactory.newFactory().createXMLStreamReader(new StringReader("<a><b>one</b></a>"));
            reader.nextTag();
            reader.nextTag();
            return reader.getElementText();
        });
        attempt("beans", () -> {
            List<String> found = new ArrayList<>();
            for (PropertyDescriptor property : Introspector.getBeanInfo(Bean.class, Object.class).getPropertyDescriptors()) {
                found.add(property.getName() + "=" + property.getReadMethod().invoke(new Bean()) + " " + (property.getWriteMethod() != null));
            }
            return found;
        });
        attempt("SQL", () -> java.sql.Timestamp.valueOf("2020-02-29 12:00:00.5").toInstant() + " " + java.sql.Date.valueOf("1999-12-31").toLocalDate());
        attempt("no driver", () -> java.sql.DriverManager.getConnection("jdbc:none:"));
        attempt("naming", () -> new javax.naming.InitialContext().lookup("java:comp/env"));
        attempt("generators", () -> RandomGeneratorFactory.of("L64X128MixRandom").create(42).nextLong() + " " + RandomGeneratorFactory.of("Xoshiro256PlusPlus").stateBits() + " " + RandomGenerator.getDefault().nextInt(1));
        attempt("logging", () -> {
            System.setErr(System.out);
            LogManager.getLogManager().readConfiguration(Main.class.getResourceAsStream("/logging.properties"));
            Logger.getLogger("app").log(Level.FINE, "{0} of {1}", new Object[] {1, 2000});
            return Logger.getLogger("app").getLevel();
        });
    }
}
