package ibrik.jdk.services;

import ibrik.patch.Original;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.vm.Keep;
import javax.xml.datatype.DatatypeFactory;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.SAXParserFactory;
import javax.xml.stream.XMLEventFactory;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.transform.TransformerFactory;

/** The JDK finds its own XML factories by name. Each stays in the image if it is asked for. */
final class XmlPatches {
    private static final String XERCES = "com.sun.org.apache.xerces.internal.jaxp.";
    private static final String STREAMS = "com.sun.xml.internal.stream.";
    private static final String MADE = "#<init>()";

    private XmlPatches() {}

    @Patch("javax.xml.parsers.SAXParserFactory")
    abstract static class Sax {
        @Original("newInstance")
        private static native SAXParserFactory find();

        @Replace
        public static SAXParserFactory newInstance() {
            Keep.matching(XERCES + "SAXParserFactoryImpl" + MADE);
            return find();
        }

        @Replace
        public static SAXParserFactory newNSInstance() {
            SAXParserFactory factory = newInstance();
            factory.setNamespaceAware(true);
            return factory;
        }
    }

    @Patch("javax.xml.parsers.DocumentBuilderFactory")
    abstract static class Dom {
        @Original("newInstance")
        private static native DocumentBuilderFactory find();

        @Replace
        public static DocumentBuilderFactory newInstance() {
            Keep.matching(XERCES + "DocumentBuilderFactoryImpl" + MADE);
            return find();
        }

        @Replace
        public static DocumentBuilderFactory newNSInstance() {
            DocumentBuilderFactory factory = newInstance();
            factory.setNamespaceAware(true);
            return factory;
        }
    }

    @Patch("javax.xml.datatype.DatatypeFactory")
    abstract static class Datatypes {
        @Original("newInstance")
        private static native DatatypeFactory find();

        @Replace
        public static DatatypeFactory newInstance() {
            Keep.matching(XERCES + "datatype.DatatypeFactoryImpl" + MADE);
            return find();
        }
    }

    @Patch("javax.xml.transform.TransformerFactory")
    abstract static class Transformers {
        @Original("newInstance")
        private static native TransformerFactory find();

        @Replace
        public static TransformerFactory newInstance() {
            Keep.matching(
                    "com.sun.org.apache.xalan.internal.xsltc.trax.TransformerFactoryImpl" + MADE);
            return find();
        }
    }

    @Patch("javax.xml.stream.XMLInputFactory")
    abstract static class Readers {
        @Original("newInstance")
        private static native XMLInputFactory find();

        @Replace
        public static XMLInputFactory newInstance() {
            Keep.matching(STREAMS + "XMLInputFactoryImpl" + MADE);
            return find();
        }

        @Replace
        public static XMLInputFactory newFactory() {
            return newInstance();
        }
    }

    @Patch("javax.xml.stream.XMLOutputFactory")
    abstract static class Writers {
        @Original("newInstance")
        private static native XMLOutputFactory find();

        @Replace
        public static XMLOutputFactory newInstance() {
            Keep.matching(STREAMS + "XMLOutputFactoryImpl" + MADE);
            return find();
        }

        @Replace
        public static XMLOutputFactory newFactory() {
            return newInstance();
        }
    }

    @Patch("javax.xml.stream.XMLEventFactory")
    abstract static class Events {
        @Original("newInstance")
        private static native XMLEventFactory find();

        @Replace
        public static XMLEventFactory newInstance() {
            Keep.matching(STREAMS + "events.XMLEventFactoryImpl" + MADE);
            return find();
        }

        @Replace
        public static XMLEventFactory newFactory() {
            return newInstance();
        }
    }
}
